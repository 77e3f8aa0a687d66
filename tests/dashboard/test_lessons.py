"""What each lesson tells a class holds over many seeds, and in the run that the lesson opens on."""

import re
from pathlib import Path

import numpy as np
import pytest

import lagado
from dashboard.driving import drawn, run_batch
from lagado.dashboard.lessons import READER_LESSONS, SOCIETY_LESSONS
from lagado.dashboard.runs.readers import ReaderRun
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.session import Session
from lagado.dashboard.workspaces.workspace import OPENING_SEED

LESSONS = {lesson.name: lesson for lesson in SOCIETY_LESSONS + READER_LESSONS}
SEEDS = [OPENING_SEED, *range(1000, 1199)]


def played(name, changed=False, seeds=SEEDS):
    """Log-odds and trust, each indexed by seed, step, and agent or source."""
    lesson = LESSONS[name]
    runs = [SocietyRun(lesson.keys | (lesson.changes if changed else {}) | {"seed": seed}) for seed in seeds]
    for run in runs:
        run.play_to(run.length)
    return np.array([run.log_odds for run in runs]), np.array(
        [[step.trust for step in run.sources] for run in runs]
    )


def trials(name, **changes):
    """Trial 0 is the run that the lesson opens on."""
    keys = LESSONS[name].keys | changes
    return lagado.run(keys, seed=OPENING_SEED, trials=2000, workers=1, progress=False).trials


def holds(cases, least):
    cases = np.asarray(cases)
    assert cases[0], "it fails in the opening run"
    assert cases.mean() >= least


@pytest.mark.slow
def test_one_inquirer_comes_to_distrust_good_evidence():
    log_odds, trust = played("inquirer")
    holds((trust[:, 0, 0] > 0.5) & (trust[:, -1, 0] < 0.5) & (log_odds[:, -1, 0] < log_odds[:, 0, 0]), 0.9)
    holds(log_odds[:, :, 0].max(axis=1) > log_odds[:, 0, 0], 0.75)
    holds(played("inquirer", changed=True)[0][:, -1, 0] > 0, 0.95)


def test_two_who_hear_the_same_part_ways():
    log_odds, trust = played("parting")
    ada, ben = log_odds[:, :, 1], log_odds[:, :, 2]
    holds((ada[:, 1] > ada[:, 0]) & (ben[:, 1] > ben[:, 0]), 1)
    holds((ada[:, -1] > 5) & (ben[:, -1] < -5) & (trust[:, -1, 3] > 0.5) & (trust[:, -1, 4] < 0.5), 1)
    holds((played("parting", changed=True, seeds=SEEDS[:30])[0][:, -1] > 3).all(axis=1), 1)


def test_an_undecided_group_splits():
    ends = trials("split")
    holds(ends["split"], 0.9)
    holds((ends["trust_in_allies"] > 0.5) & (ends["trust_in_opponents"] < 0.5), 0.9)


def test_a_like_minded_group_grows_extreme():
    free, limited = trials("extreme"), trials("extreme", **LESSONS["extreme"].changes)
    holds((free["mean_credence"] < 0.1) & (free["mean_credence_change"] < -0.25), 0.95)
    holds(limited["extremity"] < free["extremity"], 0.95)


def test_a_liar_becomes_informative():
    log_odds, trust = played("liar")
    alone, _ = played("liar", changed=True)
    holds(log_odds[:, :, 1].min(axis=1) < log_odds[:, 0, 1], 0.9)
    holds(
        log_odds[np.arange(len(trust)), (trust[:, :, 2] < 0.5).argmax(axis=1), 1] < 2, 0.9
    )  # in plain sight
    holds((trust[:, 0, 2] > 0.5) & (trust[:, -1, 2] < 0.5), 0.9)
    holds(log_odds[:, -1, 1] > np.maximum(alone[:, -1, 1], 0), 0.9)


def test_high_trust_stops_polarization_and_costs_accuracy():
    a, b = trials("cure"), trials("cure", **LESSONS["cure"].changes)
    holds(a["split"], 0.7)
    holds(1 - b["split"], 0.95)
    assert a["false_consensus"].mean() < 1 / 8
    assert 0.4 < b["false_consensus"].mean() < 0.5
    extra_error = b["brier"] - a["brier"]
    assert extra_error.mean() > 2 * extra_error.sem()
    assert trials("cure", network="none")["brier"].mean() < a["brier"].mean() - 0.1


def test_unfollowing_builds_chambers_but_not_the_camps():
    sorting, fixed = trials("chambers"), trials("chambers", unfollow_below=0, rewire="none")
    holds(sorting["homophily"] > np.maximum(fixed["homophily"], 0.75), 0.95)
    holds(sorting["split"].astype(bool) & fixed["split"].astype(bool), 0.95)


def test_the_fact_checker_comes_too_late_and_is_distrusted():
    holds(trials("checker")["false_consensus"], 0.95)
    holds(trials("checker", **LESSONS["checker"].changes)["true_consensus"], 0.95)
    discredited = []
    for seed in SEEDS[:20]:
        run = SocietyRun(LESSONS["checker"].keys | {"seed": seed})
        last = run.sources[run.play_to(run.length)]
        hers = (last.index.speakers == 30) & (last.index.listeners < 30)
        discredited.append(np.mean(last.trust[hers] < 0.5) > 0.9)
    holds(discredited, 0.9)


def test_findings_bring_a_group_nearer_to_the_ideal_observer_than_opinions_do():
    opinions, findings = trials("findings"), trials("findings", **LESSONS["findings"].changes)
    holds(findings["ideal_value"] > 0.99, 0.99)
    holds(findings["veritistic_value"] > 0.8, 0.95)
    holds(opinions["false_consensus"], 0.3)
    holds(opinions["settled_at"] < findings["settled_at"], 0.9)
    assert opinions["settled_at"].median() <= 5
    neutral = trials("findings", **LESSONS["findings"].changes, communication_trust="normal(0.5, 0.2)")
    assert neutral["veritistic_value"].mean() < findings["veritistic_value"].mean() - 0.2


def test_true_reports_mislead_when_they_are_selected():
    selected, fair = trials("propagandist"), trials("propagandist", **LESSONS["propagandist"].changes)
    holds((selected["ideal_value"] > 0.99) & (selected["believers[others]"] < 0.5), 0.9)
    holds(fair["true_consensus"], 0.95)


def test_camps_outlast_their_question_unless_its_answer_is_revealed():
    kept, told = trials("camps"), trials("camps", **LESSONS["camps"].changes)
    holds(kept["alignment"] > 0.85, 0.9)
    holds(~(told["alignment"] > 0.5), 0.9)  # It is undefined where all agree.
    holds(kept["settled_at"] <= 37, 0.85)


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_reading_more_does_not_settle_it_but_own_tests_do(seed):
    keys = LESSONS["reading"].keys | {"readers": 100, "seed": seed}
    reading, testing = ReaderRun(keys), ReaderRun(keys | {"own_tests": 0.2})
    for run in (reading, testing):
        run.play_to(run.length)
    assert reading.model.limit < 0.85
    assert reading.model.mean_credence == pytest.approx(reading.model.limit, abs=0.05)
    assert reading.model.credences.max() < 0.99
    assert testing.model.mean_credence > 0.97


# For each lesson that quotes results: the part that does, what it says to do, and the view that it names.
QUOTED = [
    ("inquirer", "then", [], "paired"),
    ("split", "then", [], "typical"),
    ("extreme", "then", [], "paired"),
    ("liar", "then", [], "paired"),
    ("chambers", "then", [], "paired"),
    ("checker", "then", [], "paired"),
    ("findings", "outcome", [], "paired"),
    ("propagandist", "then", [], "paired"),
    ("camps", "then", [], "paired"),
    ("cure", "outcome", [], "paired"),
    ("cure", "then", [("change", "network", "none")], "typical"),
]
RESULT = r"(?<![\d.])(?:\d+%|0\.\d\d)(?!\d)"


def test_no_lesson_quotes_a_result_that_is_not_checked():
    parts = {
        (each.name, part)
        for each in SOCIETY_LESSONS
        for part in ("outcome", "why", "then")
        if re.search(RESULT, getattr(each, part))
    }
    assert parts == {row[:2] for row in QUOTED}


@pytest.mark.parametrize(("name", "part", "requests", "view"), QUOTED)
def test_each_quoted_result_is_on_the_screen_that_the_lesson_names(name, part, requests, view):
    session = Session()
    for request in [("teach", name), *requests]:
        session.handle(*request)
    text = getattr(LESSONS[name], part)
    assert {"paired": "A against B", "typical": "Is it typical?"}[view] in text
    assert set(re.findall(RESULT, text)) <= set(re.findall(RESULT, run_batch(session, view)))


def test_the_readers_numbers_are_on_their_screen():
    session, lesson = Session(), LESSONS["reading"]
    for request in (("show", "reader"), ("seek", 500)):
        session.handle(*request)
    assert "limit of reading, 0.78, and all 100 stay undecided" in lesson.outcome
    assert "limit of reading 0.78" in drawn(session) and "100 undecided" in drawn(session)
    for request in (("change", "own_tests", "0.2"), ("seek", 500)):
        session.handle(*request)
    assert "99 become sure of A and 1 of B" in lesson.then
    assert "limit of reading 0.78" in drawn(session) and "99 of A 1 of B" in drawn(session)


def test_the_guides_update_by_hand_is_the_one_on_the_screen():
    session = Session()
    session.handle("teach", "inquirer")
    session.handle("select", 0)
    (report,) = session.handle("advance", 1)["stage"]["story"]["reports"]
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert f"Ada finds {report['claim']}." in guide
    assert all(number in guide for number in re.findall(r"\d\.\d+", report["text"] + report["sum"]))


def test_the_page_opens_on_a_run_that_splits():
    assert SocietyRun({"seed": OPENING_SEED}).outcome["split"]


@pytest.mark.parametrize(
    "cure",
    [{"communication_trust": "normal(0.85, 0.2)"}, {"trust_update": "fixed"}, {"trust_update": "joint"}],
)
def test_the_cures_in_the_teachers_guide_end_the_split_at_a_price(cure):
    before, after = trials("split"), trials("split", **cure)
    assert after["split"].mean() < 0.2
    assert after["false_consensus"].mean() > before["false_consensus"].mean() + 0.25
