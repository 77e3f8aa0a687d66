"""The Mesa model: many readers, who sample one literature and never talk to each other."""

from __future__ import annotations

import inspect
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

import mesa
import numpy as np
from scipy.special import expit

from lagado.deception import checks
from lagado.deception.credence import limit, support_chance
from lagado.deception.evidence import LARGEST_TABLE, cases_by_value, table
from lagado.deception.joint import JointPosterior, joint_posterior
from lagado.deception.odds import log_odds, log_test_evidence, require_possible
from lagado.deception.priors import DECEPTION, SLANT, Notation, read_priors
from lagado.deception.quadrature import Floats
from lagado.errors import InputError, quoted, suggestion
from lagado.mesa_base import FiniteModel
from lagado.scenario import limits

MEASURES = ("mean_credence", "polarization", "believers", "doubters", "brier")
_RECORDED = ("credence", "read", "supporting", "tests_for", "tests_against")


class Reader(mesa.Agent):
    """Each step she reads an article, and may test the theories herself. Her counts fix her credence."""

    model: Readership

    def __init__(self, model: Readership) -> None:
        super().__init__(model)
        self.prior = self.credence = model.prior
        self.read = self.supporting = self.tests_for = self.tests_against = 0

    def step(self) -> None:
        self.read_article()
        if self.wants_to_test():
            self.run_test()

    def read_article(self) -> None:
        self.read += 1
        self.supporting += self.model.article_supports_a()

    def wants_to_test(self) -> bool:
        return self.model.random.random() < self.model.own_tests

    def run_test(self) -> None:
        if self.model.test_supports_a():
            self.tests_for += 1
        else:
            self.tests_against += 1

    def joint_posterior(self, bins: int = 40) -> JointPosterior:
        """What she now believes about e and d."""
        model = self.model
        return joint_posterior(
            *(self.supporting, self.read, model.a, model.b, model.deception, model.slant, self.prior),
            tests_for=self.tests_for,
            tests_against=self.tests_against,
            bins=bins,
        )


class Readership(FiniteModel):
    """Readers in a world with a true theory, a true share of deceptions and a true slant.

    Args:
        readers: How many there are.
        steps: How many articles each of them reads.
        a: The chance that an honest result supports A, if A is true.
        b: The chance that an honest result supports B, if B is true.
        truth: The true theory, "A" or "B".
        true_deception: The share of articles that are deceptions.
        true_slant: The share of deceptions that favour A.
        deception: The readers' prior on the share of deceptions.
        slant: Their prior on the slant.
        prior: Their P(A) before reading.
        own_tests: The chance, each step, that a reader also runs an honest test.
        reader_class: Reader, or a subclass of it.
        record_credences: Collect each reader's credence and counts at every step.
        rng: The seed. If None, it is the keyword `seed`, or else one is drawn.
        trial: Which of the seed's trials to play.
    """

    def __init__(
        self,
        *,
        readers: int = 100,
        steps: int = 200,
        a: float = 0.6,
        b: float = 0.6,
        truth: str = "A",
        true_deception: float = 0.2,
        true_slant: float = 0.5,
        deception: Notation = DECEPTION,
        slant: Notation = SLANT,
        prior: float = 0.5,
        own_tests: float = 0.0,
        reader_class: type[Reader] = Reader,
        record_credences: bool = False,
        rng: Any = None,
        trial: int | None = None,
        **keys: Any,  # Mesa 3.5's batch_run overwrites a named parameter `seed`.
    ) -> None:
        seed = keys.pop("seed", None)
        for key in keys:
            known = [*(name for name in inspect.signature(Readership).parameters if name != "keys"), "seed"]
            raise InputError(f"there is no key {quoted(key)}. {suggestion(key, known)}")
        length = checks.count("steps", steps, most=LARGEST_TABLE)
        super().__init__(length, rng, seed, trial)

        self.a, self.b = checks.probability("a", a), checks.probability("b", b)
        self.true_deception = checks.probability("true_deception", true_deception)
        self.true_slant = checks.probability("true_slant", true_slant)
        self.prior, self.own_tests = (
            checks.probability("prior", prior),
            checks.probability("own_tests", own_tests),
        )
        self.truth, self.deception, self.slant = truth, deception, slant
        self.q: float = support_chance(a, b, true_deception, true_slant, truth)
        self._honest_chance: float = support_chance(a, b, 0, truth=truth)
        count = checks.count("readers", readers, 1, limits.AGENTS)
        self._evidence = table(length, (self.a, 1 - self.b), *read_priors(deception, slant))
        self._require_explicable()

        # Articles have a stream of their own, so that changing `own_tests` leaves them as they were.
        self._articles, self._tests = self.rng.spawn(2)
        self.readers = [reader_class(self) for _ in range(count)]
        self._update_credences()
        self.datacollector = mesa.DataCollector(
            model_reporters={name: name for name in MEASURES},
            agent_reporters={name: attrgetter(name) for name in _RECORDED} if record_credences else None,
        )
        self.collect()

    def step(self) -> None:
        self.agents.do("step")
        self._update_credences()
        self.collect()

    def article_supports_a(self) -> bool:
        return self._articles.random() < self.q

    def test_supports_a(self) -> bool:
        return self._tests.random() < self._honest_chance

    def _update_credences(self) -> None:
        """Bayes' rule, for all readers at once."""
        counts = [(her.read, her.supporting, her.tests_for, her.tests_against) for her in self.readers]
        read, supporting, tests_for, tests_against = np.array(counts).T
        if read.max() > self.length:
            raise InputError(f"a reader has read more than {self.length:,} articles. Raise `steps`.")
        evidence = log_test_evidence(tests_for, tests_against, self.a, self.b)
        for count, cases in cases_by_value(read):
            evidence[:, cases] += self._evidence[count][:, supporting[cases]]
        self.log_odds = log_odds(evidence, np.array([reader.prior for reader in self.readers]))
        require_possible(self.log_odds, supporting, read)
        self.credences: Floats = expit(self.log_odds)
        for reader, credence in zip(self.readers, self.credences.tolist(), strict=True):
            reader.credence = credence

    def _require_explicable(self) -> None:
        """Refuse now a world that could show a reader what she has ruled out, and not in mid-run."""
        supporting = np.arange(self.length * (self.q == 1), self.length * (self.q > 0) + 1)
        results = np.multiply([self._honest_chance > 0, self._honest_chance < 1], int(self.own_tests > 0))
        tests = log_test_evidence(results[:1], results[1:], self.a, self.b)
        evidence = self._evidence[self.length][:, supporting] + tests
        require_possible(log_odds(evidence, self.prior), supporting, self.length)

    @cached_property
    def reading_limit(self) -> float:
        """Where endless articles alone lead. It is NaN if the readers' priors rule out the world's q."""
        return self._limit_given(self.a, self.b)

    @cached_property
    def limit(self) -> float:
        """Where the credences are heading: to the truth, if readers run tests that can tell A from B.

        It is NaN if their priors rule out the world's q under the true theory, which the tests support.
        """
        if not (self.own_tests and 0 < self.prior < 1 and abs(self.a + self.b - 1) > 1e-15):
            return self.reading_limit
        ruled_out = np.isnan(self._limit_given(self._honest_chance, 1 - self._honest_chance))
        return np.nan if ruled_out else float(self.truth == "A")

    def _limit_given(self, a: float, b: float) -> float:
        with suppress(InputError):
            return limit(self.q, a, b, self.deception, self.slant, self.prior)
        return np.nan

    @property
    def mean_credence(self) -> float:
        return float(self.credences.mean())

    @property
    def polarization(self) -> float:
        """The standard deviation of the credences."""
        return float(self.credences.std())

    @property
    def believers(self) -> float:
        """The share with P(A) above 0.5."""
        return float(np.mean(self.log_odds > 0))

    @property
    def doubters(self) -> float:
        """The share with P(A) below 0.5."""
        return float(np.mean(self.log_odds < 0))

    @property
    def brier(self) -> float:
        """The mean squared distance from the truth."""
        return float(np.mean((self.credences - (self.truth == "A")) ** 2))
