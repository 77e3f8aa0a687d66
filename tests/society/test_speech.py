import numpy as np
import pytest

import lagado
from drivers import finished
from lagado import NOT_P, SILENT, P


def said(credence, threshold, **keys):
    agents = [{"name": "speaker", "starting_belief": credence, **keys}, {"name": "listener"}]
    link = {"source": "speaker", "target": "listener", "threshold": threshold, "communication_chance": 1}
    society = finished(agent=agents, link=[link], steps=1, rng=1)
    return society.members[1].reports[1]


@pytest.mark.parametrize(
    ("credence", "threshold", "report"),
    [
        (0.7, 0.7, P),
        (0.3, 0.7, NOT_P),
        (0.3, 0.3, P),
        (0.7, 0.3, NOT_P),
        (0.699999999, 0.7, SILENT),
        (0.300000001, 0.3, SILENT),
        (0.000001, 0.999999, NOT_P),
        (0.999999, 0.000001, NOT_P),
        (0.5, 0.500001, SILENT),
        (1, 1, P),
        (0, 1, NOT_P),
        (1, 0, NOT_P),
        (1e-200, 1, SILENT),
        (0.9999999999999999, 0, SILENT),
    ],
)
def test_the_threshold_table(credence, threshold, report):
    assert said(credence, threshold) == report


def test_equality_counts_as_typed():
    for thousandths in range(501, 1000, 7):
        assert said((1000 - thousandths) / 1000, thousandths / 1000) == NOT_P


@pytest.mark.parametrize("threshold", [0.2, 0.8])
def test_ready_speakers_take_their_side_of_the_threshold(threshold):
    assert said(0.9, threshold, agent_class=lagado.TruthfulSpeaker) == P
    assert said(0.9, threshold, agent_class=lagado.MisleadingSpeaker) == NOT_P
    assert said(0.7, threshold, agent_class="MisleadingSpeaker") == SILENT


def test_near_certainty_does_not_pass_a_threshold_of_one():
    society = finished(
        agents=3, threshold=1, inquiry_chance=1, inquiry_accuracy=1, inquiry_trust=0.99, steps=400
    )
    assert (society.log_odds > 1000).all()
    assert society.measures["messages"] == 0


@pytest.mark.parametrize("keys", [{"threshold": 0.5}, {"agent_class": "RandomSpeaker"}])
def test_random_links_toss_a_fair_coin(keys):
    links = finished(
        rng=1, agents=20, steps=100, starting_belief=1, communication_chance=1, **keys
    ).link_table()
    assert (links["reports"] == 100).all()
    assert links["reliability"].mean() == pytest.approx(0.5, abs=4 * 0.05 / np.sqrt(len(links)))
    assert links["reliability"].std() == pytest.approx(0.05, rel=0.2)


@pytest.mark.parametrize("chance", [0.001, 0.3, 0.5, 0.9999])
def test_uses_and_findings_are_binomial(chance):
    table = finished(
        rng=1, agents=400, network="none", steps=100, inquiry_chance=chance, inquiry_accuracy=0.8
    ).agent_table()
    total, spread = table["reports"].sum(), np.sqrt(40_000 * chance * (1 - chance))
    assert total == pytest.approx(40_000 * chance, abs=4 * spread)
    assert table["reports"].var() == pytest.approx(spread**2 / 400, abs=0.02, rel=0.3)
    true = (table["reports"] * table["reliability"]).sum()
    assert true == pytest.approx(0.8 * total, abs=4 * np.sqrt(0.16 * total))
