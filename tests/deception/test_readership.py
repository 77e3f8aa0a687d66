"""Many readers: the exact outcomes, the Mesa model, and the paper's figures."""

import mesa
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from lagado import InputError
from lagado.deception import Reader, Readership, articles_needed, joint_posterior, limit, posterior, spread
from lagado.studies import martins


def finished(**keys):
    model = Readership(rng=1, **keys)
    model.run_model()
    return model


def test_before_reading_the_joint_posterior_is_the_prior():
    found = joint_posterior(0, 0, 0.6, 0.7, "beta(0.1, 2)", "beta(3, 0.5)", prior=0.3, bins=10)
    assert found.deception == approx(np.diff(stats.beta(0.1, 2).cdf(found.edges)))
    assert found.slant == approx(np.diff(stats.beta(3, 0.5).cdf(found.edges)))
    assert found.credence == approx(0.3)


def test_the_joint_posterior_after_one_article():
    """q is linear in e and in d, so its mean over a bin is its value at the middle."""
    middles = np.arange(0.125, 1, 0.25)
    e = middles[:, None]
    expected = np.array([e * middles + (1 - e) * h for h in (0.8, 0.4)])
    assert joint_posterior(1, 1, 0.8, 0.6, "uniform(0, 1)", bins=4).by_theory == approx(
        expected / expected.sum()
    )


def test_the_spread_without_deception():
    # After two articles the credence is 0.1, 0.5 or 0.9.
    found = spread([0.5, 1], 2, 0.75, 0.75, 0)
    assert found.mean == approx([0.5, 0.9])
    assert found.sd == approx([0.08**0.5, 0])
    assert found.believers == approx([0.25, 1])
    assert found.doubters == approx([0.25, 0])


def test_without_deception_stopping_is_the_gamblers_ruin():
    # 0.99 takes a lead of 6, since (7/3)^5 < 99 < (7/3)^6.
    needed = articles_needed(0.7, 0.7, 0.7, 0)
    wins = 1 / (1 + (3 / 7) ** 6)
    assert needed.for_a.sum() == approx(wins)
    assert needed.mean == approx(6 * (2 * wins - 1) / 0.4)
    assert needed.for_b[:7] == approx([0] * 6 + [0.3**6])
    assert needed.quantile(0) == 6
    assert articles_needed(0.7, 0.9, 0.9, 0, certainty=0.9).for_a[1] == approx(0.7)


def test_there_is_no_mean_while_readers_are_undecided():
    needed = articles_needed(0.5, 0.6, 0.6, "uniform(0, 1)", cap=300)
    assert (needed.undecided, needed.mean_read, needed.median) == approx((1, 300, np.inf))
    assert np.isnan(needed.mean)
    # With no deception a lead of 6 settles it, so a cap of 6 stops everyone, decided or not.
    early = articles_needed(0.7, 0.7, 0.7, 0, cap=6)
    assert (early.undecided, early.mean_read) == approx((1 - 0.7**6 - 0.3**6, 6))
    assert np.isnan(early.mean)


def test_readers_hold_the_posterior_of_their_counts():
    model = finished(readers=5, steps=70, b=0.8, prior=0.3, own_tests=0.2, slant="beta(2, 3)")
    for her in model.readers:
        tests = {"tests_for": her.tests_for, "tests_against": her.tests_against}
        expected = posterior(her.supporting, 70, 0.6, 0.8, slant="beta(2, 3)", prior=0.3, **tests)
        assert her.credence == approx(expected)
        assert her.joint_posterior().credence == approx(expected)


def test_the_model_agrees_with_the_exact_spread():
    model = finished(readers=2000, steps=50, truth="B", true_slant=0.9)
    exact = spread(0.2 * 0.9 + 0.8 * 0.4, 50, 0.6, 0.6)
    assert model.mean_credence == approx(exact.mean, abs=4 * exact.sd / 2000**0.5)
    assert model.polarization == approx(exact.sd, rel=0.06)
    assert model.limit == approx(limit(0.5, 0.6, 0.6))


def test_own_tests_lead_out_of_a_misleading_literature():
    world = {"readers": 30, "steps": 600, "a": 0.7, "b": 0.7, "true_deception": 0.5, "true_slant": 0}
    trusting, testing = finished(**world), finished(**world, own_tests=0.2)
    assert [her.supporting for her in trusting.readers] == [her.supporting for her in testing.readers]
    assert trusting.mean_credence < 0.2
    assert testing.mean_credence > 0.99
    assert (testing.limit, testing.reading_limit) == (1, trusting.limit)


def test_there_is_no_limit_for_readers_who_rule_the_world_out():
    assert np.isnan(Readership(deception=0).limit)
    assert np.isnan(Readership(deception=0.1, true_deception=0.3, true_slant=0, own_tests=0.1).limit)


def test_a_subclass_may_read_less():
    class Skimmer(Reader):
        def step(self):
            if self.read < self.unique_id:
                self.read_article()

    for her in finished(readers=4, steps=9, reader_class=Skimmer).readers:
        assert her.credence == approx(posterior(her.supporting, her.unique_id, 0.6, 0.6))


@pytest.mark.parametrize(("processes", "period"), [(1, 500), (2, -1)])
def test_batch_run_ends_on_the_final_state(processes, period):
    keys = {"readers": 3, "steps": 1001, "own_tests": 0.01}
    rows = mesa.batch_run(
        Readership,
        keys | {"seed": 1, "trial": range(2)},
        number_processes=processes,
        data_collection_period=period,
        display_progress=False,
    )
    last = pd.DataFrame(rows).groupby("trial").last()
    assert last.Step.tolist() == [1001, 1001]
    assert last.mean_credence.tolist() == [finished(**keys, trial=trial).mean_credence for trial in range(2)]
    assert last.mean_credence.is_unique


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"own_test": 1}, "Did you mean 'own_tests'"),
        ({"truth": "C"}, "'A' or 'B'"),
        ({"readers": 0}, "readers must be"),
        ({"steps": 10**6}, "20,000"),
        ({"a": 1, "b": 1, "deception": 0}, "can explain"),
    ],
)
def test_bad_keys_are_refused_at_once(keys, message):
    with pytest.raises(InputError, match=message):
        Readership(**keys)


def test_reproduce_writes_four_figures_and_leaves_other_files(tmp_path):
    (tmp_path / "figure-1.csv").write_text("mine")
    written = martins.reproduce(tmp_path)
    assert [path.suffix for path in written] == [".csv", ".png"] * 4
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in written[1::2])
    assert (tmp_path / "figure-1.csv").read_text() == "mine"
    first, second, third, fourth = map(pd.read_csv, written[::2])
    assert first[first.a == 0.65].as_printed.max() == approx(0.889, abs=5e-4)
    assert second[second.prior_mean == 0.5].as_printed.max() == approx(0.7)
    assert third.groupby("deception")["mean"].max().tolist() == approx([0.92, 0.73], abs=0.01)
    assert (abs(third.simulated_mean - third["mean"]) <= 5 * third.sd / 1000**0.5 + 1e-12).all()
    assert (fourth.sure_of_a + fourth.sure_of_b + fourth.undecided).tolist() == approx([1] * len(fourth))
