"""The settings of `trust_update`. Each says how a report moves her odds, and what she learns of its source.

`agent.reweigh(source, right, wrong)` multiplies τ(ρ) by her `likelihood(ρ, right, wrong)`, and normalises it.
`agent.old_credence_in(report)` is her credence in what the report says, before any of this step's reports.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lagado.society.inquirer import Inquirer
    from lagado.society.plumbing.agents.link import Link


class Expectation:
    """The paper's rule, and the default: an expected report raises her trust, and a surprise lowers it."""

    @staticmethod
    def factor(agent: Inquirer, source: Link, report: int) -> float:
        return agent.weigh(source, report)

    @staticmethod
    def learn(agent: Inquirer, source: Link, report: int) -> None:
        agent.reweigh(source, right=agent.old_credence_in(report), wrong=agent.old_credence_in(-report))


class Fixed(Expectation):
    """Her trust never changes."""

    @staticmethod
    def learn(agent: Inquirer, source: Link, report: int) -> None:
        pass


class Joint(Expectation):
    """She keeps one trust given p and another given not-p, so the order of reports does not matter.

    This is Bayes' rule on p and ρ together, and is not in the paper.
    `source.trust` is then the two, mixed by her credence.
    """

    @staticmethod
    def factor(agent: Inquirer, source: Link, report: int) -> float:
        """The chance of this report if what it says is true, over its chance if that is false."""
        return source.trust_given(report) / source.distrust_given(-report)

    @staticmethod
    def learn(agent: Inquirer, source: Link, report: int) -> None:
        """Given what it says, the report is certainly right. Given the opposite, it is certainly wrong."""
        agent.reweigh(source, right=1, wrong=0, given=report)
        agent.reweigh(source, right=0, wrong=1, given=-report)


TRUST_RULES = {"expectation": Expectation, "fixed": Fixed, "joint": Joint}
