"""Other ways to speak and to listen. Each uses only what a class of your own may."""

from lagado.engine.state import NOT_P, SILENT, P
from lagado.society.inquirer import Inquirer
from lagado.society.plumbing.agents.attributes import Parameter
from lagado.society.plumbing.agents.link import Link


class OnceOnlyListener(Inquirer):
    """A speaker who repeats herself tells her nothing new."""

    def heeds(self, source: Link, report: int) -> bool:
        return source.is_inquiry or report != source.last_report


class EvidenceSharer(Inquirer):
    """Passes on what her inquiry last found, in place of her opinion."""

    def say(self, link: Link) -> int:
        return self.finding


class SelectiveSharer(Inquirer):
    """Passes on only her findings against p: a propagandist who never lies."""

    def say(self, link: Link) -> int:
        return NOT_P if self.finding == NOT_P else SILENT


class MisleadingSharer(Inquirer):
    """Passes on only those of her findings that she thinks are wrong."""

    def say(self, link: Link) -> int:
        return self.finding if self.finding == -self.leaning else SILENT


class Averager(Inquirer):
    """Averages with her speakers: DeGroot's rule, or with a small tolerance Hegselmann and Krause's."""

    tolerance = Parameter(1, least=0, most=1)

    def say(self, link: Link) -> int:
        return P if self.credence >= 0.5 else NOT_P

    def heeds(self, source: Link, report: int) -> bool:
        distance = abs(source.speaker.credence - self.credence)
        return distance <= self.tolerance + 1e-15  # so that 0.8 is within 0.3 of 0.5, as typed

    def weigh(self, source: Link, report: int) -> float:
        return source.trust / source.distrust if source.is_inquiry else 1.0

    def reflect(self, for_p: int, against_p: int) -> None:
        # abs(report) is 1 for a speaker whom she heeded, or else 0. Her first source is her inquiry.
        heard = sum(abs(link.report) * link.speaker.credence for link in self.sources[1:])
        self.credence = (self.credence + heard) / (1 + for_p + against_p)
