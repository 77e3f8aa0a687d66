"""A scientist who tests a theory only while she favours it. zollman.toml uses her."""

import lagado


class Scientist(lagado.EvidenceSharer):
    def observe(self, inquiry: lagado.Link) -> int:
        return super().observe(inquiry) if self.credence > 0.5 else lagado.SILENT
