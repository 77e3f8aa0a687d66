"""An agent who takes her peers' disagreement as evidence that she may be wrong. cures.toml uses her."""

import lagado


class Tempering(lagado.Inquirer):
    def update_credence(self) -> None:
        super().update_credence()
        if len(self.messages):
            other_side = lagado.NOT_P if self.credence > 0.5 else lagado.P
            dissent = (self.messages == other_side).mean()
            self.credence += dissent * (0.5 - self.credence)
