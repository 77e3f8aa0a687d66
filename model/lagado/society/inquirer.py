"""The agent: she inquires, speaks, and updates her credence and her trust.

A report is P (1), NOT_P (-1) or SILENT (0), so -report is its opposite. Her `credence` in p is C.
Her `leaning` is P above 0.5, NOT_P below it and 0 at it, and her `doubt` is the lesser of C and 1 − C.

A source is her own inquiry, or a link from a speaker to her. She does not know its reliability ρ, the chance
that it reports truly. Her trust in it is a density τ over ρ: `source.trust` is its mean ⟨τ⟩, and
`source.distrust` is 1 − ⟨τ⟩.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lagado.engine.compiling import inlined
from lagado.engine.state import NOT_P, P
from lagado.society.plumbing.link import Link
from lagado.society.plumbing.member import Member, sped_up
from lagado.society.trust_rules import TRUST_RULES


class Inquirer(Member):
    """A Bayesian agent. To make your own, subclass her and override one of the first five methods."""

    # The equations. All but `reflect` see her as the step began.

    def observe(self, inquiry: Link) -> int:
        """What her inquiry finds: the truth, with a chance of her accuracy."""
        return inquiry.truth if inquiry.happens(self.inquiry_accuracy) else -inquiry.truth

    def say(self, link: Link) -> int:
        """A threshold above 0.5 makes her truthful, one below it misleading, and 0.5 itself random."""
        if link.threshold == 0.5:
            return coin_toss(link)
        belief = opinion(self, link)
        return belief if link.threshold > 0.5 else -belief

    def weigh(self, source: Link, report: int) -> float:
        """The factor on her odds for what the report says: ⟨τ⟩ / (1 − ⟨τ⟩)."""
        return source.trust / source.distrust

    def likelihood(self, reliability: float, right: float, wrong: float) -> float:
        """The factor on τ(ρ), given her credences that the report is right and that it is wrong."""
        return reliability * right + (1 - reliability) * wrong

    def reflect(self, for_p: int, against_p: int) -> None:
        """A last thought, given how many messages said each. The standard agent has none."""

    # Her turn, as loops round the equations. `sped_up` runs the same loop compiled, if the method that it
    # names is one of ours.

    def inquire(self) -> int:
        """She is asked in the steps in which her `inquiry_chance` comes up."""
        return self.observe(self.inquiry)

    @sped_up("say")
    def speak(self) -> ArrayLike:
        """What she would say on each of her links. Those whose `communication_chance` comes up carry it."""
        return np.array([self.say(link) for link in self.links])

    def update(self) -> None:
        """Credence goes first, so that it is moved by the old trust."""
        self.update_credence()
        self.update_trust()
        self.reflect(*self.message_counts)

    @sped_up("weigh")
    def update_credence(self) -> None:
        """To multiply her odds on what a report says is to add to her log-odds on p, or to take from them."""
        rule = TRUST_RULES[self.trust_update]
        factors = self.for_each_report(rule.factor)
        self.log_odds += sum(report * math.log(factor) for report, factor in factors)

    @sped_up("likelihood")
    def update_trust(self) -> None:
        self.for_each_report(TRUST_RULES[self.trust_update].learn)


@inlined
def opinion(speaker: Inquirer, link: Link) -> int:
    """The side that she leans to, if she is as sure as the link's threshold T asks.

    For T above 0.5 that is C ≥ T or C ≤ 1 − T. It is put in terms of doubt, which never rounds to 0.
    """
    sure_enough = speaker.doubt <= min(link.threshold, 1 - link.threshold)
    return speaker.leaning * sure_enough  # SILENT if she is not


@inlined
def coin_toss(link: Link) -> int:
    return P if link.happens(0.5) else NOT_P


class TruthfulSpeaker(Inquirer):
    """Says what she believes, whichever side of 0.5 the threshold is on."""

    def say(self, link: Link) -> int:
        return opinion(self, link)


class MisleadingSpeaker(Inquirer):
    """Says the opposite of what she believes, whichever side of 0.5 the threshold is on."""

    def say(self, link: Link) -> int:
        return -opinion(self, link)


class RandomSpeaker(Inquirer):
    """Tosses a fair coin for every message."""

    def say(self, link: Link) -> int:
        return coin_toss(link)
