"""Drawn values against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from drivers import starts


def drawn(seed=1, trial=0, agents=20_000, **keys):
    return next(starts([trial], seed, agents=agents, network="none", **keys)).agent_table()


def cut_normal(centre, sd):
    return stats.truncnorm(-centre / sd, (1 - centre) / sd, centre, sd).cdf


def averaged(cdf_at):
    return lambda x: np.mean([cdf_at(share)(x) for share in np.linspace(0.005, 0.995, 100)], axis=0)


CDFS = {
    "uniform(0.2, 0.7)": stats.uniform(0.2, 0.5).cdf,
    "normal(0.6, 0.15)": cut_normal(0.6, 0.15),
    "normal(0, 0.3)": cut_normal(0, 0.3),
    "normal(0.9, 0.7)": cut_normal(0.9, 0.7),
    "normal(0.5, 0.001)": cut_normal(0.5, 0.001),
    "beta(2, 5)": stats.beta(2, 5).cdf,
    "beta(0.3, 0.6)": stats.beta(0.3, 0.6).cdf,
    "beta(1, 10000)": stats.beta(1, 10000).cdf,
    "freeform(0, 1, 0)": stats.triang(0.5).cdf,
    "freeform(0, 0, 7)": lambda x: np.maximum(2 * x - 1, 0) ** 2,
    "1*uniform(0, 0.5) + 3*beta(4, 1)": lambda x: 0.25 * np.minimum(2 * x, 1) + 0.75 * x**4,
    "normal(uniform(0.2, 0.8), 0.1)": averaged(lambda share: cut_normal(0.2 + 0.6 * share, 0.1)),
    "between(beta(1, 9), beta(9, 1), uniform(0, 1))": averaged(
        lambda w: stats.beta(1 + 8 * w, 9 - 8 * w).cdf
    ),
}


@pytest.mark.parametrize("notation", CDFS)
def test_a_shape_has_its_distribution(notation):
    assert stats.kstest(drawn(inquiry_chance=notation).inquiry_chance, CDFS[notation]).pvalue > 0.001


def test_draws_are_independent_across_keys_agents_trials_and_seeds():
    keys = dict.fromkeys(
        ("starting_belief", "inquiry_chance", "inquiry_accuracy", "unfollow_below"), "uniform(0, 1)"
    )
    table = drawn(**keys)
    columns = [*(table[key] for key in (*keys, "trust")), np.roll(table.inquiry_chance, 1)]
    columns += [drawn(trial=1, **keys).inquiry_chance, drawn(seed=2, **keys).inquiry_chance]
    assert np.abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 4 / np.sqrt(20_000)


def test_a_link_keeps_its_luck_when_the_network_changes():
    def chances(network):
        links = next(starts(agents=20, network=network)).link_table()
        return links.set_index(["source", "target"]).communication_chance.to_dict()

    assert chances("random(0.3)").items() <= chances("random(0.6)").items() <= chances("complete").items()


def test_a_range_of_sizes_includes_its_ends():
    sizes = np.bincount([len(society.names) for society in starts(range(2000), agents="integers(2, 5)")])
    assert sizes[:2].sum() == 0
    assert len(sizes) == 6
    assert stats.chisquare(sizes[2:]).pvalue > 0.001
