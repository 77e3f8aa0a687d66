"""An agent who takes her peers' disagreement as evidence that she may be wrong. cures.toml uses her."""

import lagado


class Tempering(lagado.Inquirer):
    def reflect(self, for_p: int, against_p: int) -> None:
        if for_p + against_p:
            dissent = (against_p if self.credence > 0.5 else for_p) / (for_p + against_p)
            self.credence += dissent * (0.5 - self.credence)
