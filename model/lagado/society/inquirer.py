"""The agent: she inquires, speaks, and updates her credence and her trust.

A report is P (1), NOT_P (-1) or SILENT (0), so -report is its opposite. A source is her own inquiry, or a
link from a speaker to her. She does not know its reliability ρ, the chance that it reports truly. Her trust
in it is a density τ over ρ.

    Here                        In appendix A of the paper
    credence                    C(p)
    leaning                     P if C(p) > 0.5, NOT_P if C(p) < 0.5, and otherwise 0
    doubt                       the lesser of C(p) and C(¬p)
    log_odds                    log(C(p) / C(¬p))
    inquiry_chance              the activity of her inquiry
    inquiry_accuracy            its aptitude
    link.communication_chance   the strength of a link
    link.threshold              T
    source.trust                ⟨τ⟩, the mean of τ
    source.distrust             ⟨1 − τ⟩, which is 1 − ⟨τ⟩

`link.happens(chance)` tosses a biased coin, and `inquiry.truth` is P or NOT_P, whichever is the case.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lagado.engine.compiler.kernels import inlined
from lagado.engine.state import NOT_P, P
from lagado.society.plumbing.agents.link import Link
from lagado.society.plumbing.agents.member import Member
from lagado.society.plumbing.agents.stand_ins import sped_up
from lagado.society.trust_rules import TRUST_RULES


class Inquirer(Member):
    """A Bayesian agent. To make your own, subclass her and override one of the first six methods."""

    # The equations. All but `reflect` see her as the step began.

    def observe(self, inquiry: Link) -> int:
        """A.1. What her inquiry finds: the truth, with a chance of her accuracy."""
        return inquiry.truth if inquiry.happens(self.inquiry_accuracy) else -inquiry.truth

    def say(self, link: Link) -> int:
        """A.1. A threshold above 0.5 makes her truthful, one below it misleading, and 0.5 itself random."""
        if link.threshold == 0.5:
            return coin_toss(link)
        belief = opinion(self, link)
        return belief if link.threshold > 0.5 else -belief

    def heeds(self, source: Link, report: int) -> bool:
        """Whether she takes a report in at all. One that she does not heed is silence to her."""
        return True

    def weigh(self, source: Link, report: int) -> float:
        """A.2. The factor on her odds for what the report says.

        The paper's C′ = ⟨τ⟩C / (⟨τ⟩C + ⟨1 − τ⟩(1 − C)) is, in odds, C′ / (1 − C′) = C / (1 − C) × this.
        """
        return source.trust / source.distrust

    def likelihood(self, reliability: float, right: float, wrong: float) -> float:
        """A.4. The factor on τ(ρ), given her credences that the report is right and that it is wrong.

        The paper's denominator only makes τ integrate to 1 again, which is done for her.
        """
        return reliability * right + (1 - reliability) * wrong

    def reflect(self, for_p: int, against_p: int) -> None:
        """A last thought, given how many messages said each. The standard agent has none."""

    # Her turn, as loops round the equations. `sped_up` changes no result: it runs a compiled copy of the loop
    # only for as long as nobody has edited the loop, or changed a method that it calls.

    def inquire(self) -> int:
        """She is asked in the steps in which her `inquiry_chance` comes up."""
        return self.observe(self.inquiry)

    @sped_up
    def speak(self) -> ArrayLike:
        """What she would say to each listener. A link carries it if its `communication_chance` comes up."""
        return np.array([self.say(link) for link in self.links])

    @sped_up
    def update(self) -> None:
        """Once this step's reports are in. Credence goes first, so that it is moved by the old trust."""
        self.update_credence()
        self.update_trust()
        for_p, against_p = self.message_counts
        self.reflect(for_p, against_p)

    @sped_up
    def update_credence(self) -> None:
        """A.3. Sources are independent, so their factors multiply, and the logs of their factors add."""
        rule = TRUST_RULES[self.trust_update]
        factors = self.for_each_report(rule.factor)  # each report, with rule.factor(self, source, report)
        self.log_odds += sum(report * math.log(factor) for report, factor in factors)

    @sped_up
    def update_trust(self) -> None:
        rule = TRUST_RULES[self.trust_update]
        self.for_each_report(rule.learn)


@inlined  # Compiled code may call it too.
def opinion(speaker: Inquirer, link: Link) -> int:
    """The side that she leans to, if she is as sure as the link's threshold T asks.

    For T above 0.5 that is C ≥ T or C ≤ 1 − T. It is put in terms of doubt, which never rounds to 0.
    """
    sure_enough = speaker.doubt <= min(link.threshold, 1 - link.threshold)
    return speaker.leaning * sure_enough  # False counts as 0, which is SILENT.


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
