"""The game is the model, and its scores and tables are what the rules say."""

from collections import Counter

import numpy as np
import pytest

import lagado
from classroom.playing import Player, finish_question, next_round, started
from lagado.dashboard.classroom import charts, results
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rules import Rules
from lagado.dashboard.classroom.seating import Seating, listening_keys
from lagado.dashboard.classroom.transcript import Transcript


def as_the_model_would(room, players, society):
    """Each answers as the agent in her seat of a plain Society does."""
    society.step()
    for player in players:
        agent = society.members[player.seat]
        assert player.ask()["heard"][-1][0] == agent.finding
        assert "refusal" not in player.answer(agent.credence, int(agent.say(agent.links[0])))
    next_round(room)


@pytest.mark.parametrize("talk", ["opinions", "findings"])
def test_a_class_that_answers_as_the_agents_would_has_the_societys_curves(talk):
    room, players = started(7, talk=talk, misleaders=2, agents=2, rounds=6)
    seats = sorted(player.seat for player in players)
    society = lagado.Society(**room.game.seating.whole_game(1, seats), rng=room.transcript.seed())
    for _ in range(6):
        as_the_model_would(room, players, society)
        assert room.game.question.credences[-1] == pytest.approx(society.credences, abs=1e-12)
    assert np.ptp(society.credences) > 0.1

    question, measures = room.game.question, society.datacollector.get_model_vars_dataframe()
    for credences in (question.credences, question.model_credences):
        (scene,) = charts.scenes({"": charts.played_run(credences, seats, 6)}, 6, False)
        for name in ("veritistic_value", "polarization", "brier"):
            expected = measures[f"{name}[students]"].to_numpy()
            assert charts.series(scene, name, question.truth) == pytest.approx(expected, abs=1e-12)
    assert question.ideal_values == measures.ideal_value.tolist()[1:]


def test_the_models_game_is_a_scenario_also_with_latecomers_and_several_questions():
    room, _ = started(3, agents=0, speakers=2, rounds=3)
    for name in ("Late", "Later"):
        finish_question(room)
        Player(room, name)
        room.start_question()
    finish_question(room)
    assert room.transcript.new_seats == [3, 3, 0]
    society = lagado.Society(**room.game.seating.whole_game(3), rng=room.transcript.seed())
    for question in room.game.questions:
        for credences in question.model_credences:
            society.step()
            assert credences == pytest.approx(society.credences, abs=1e-12)
        assert (question.truth == lagado.P) == society.truth


@pytest.mark.parametrize("speakers", [1, 2, 3, 4])
def test_each_seat_has_as_many_listeners_as_speakers(speakers):
    for size in (speakers + 1, speakers + 2, 11):
        seating = Seating(Rules(speakers=speakers), 1, size)
        for seat in range(size):
            assert len(set(seating.speakers[seat]) - {seat}) == speakers
            hearers = [other for other in range(size) if seat in seating.speakers[other]]
            assert sorted(seating.listeners[seat]) == hearers and len(hearers) == speakers


def test_a_statement_is_heard_in_the_next_round_and_one_who_is_silent_keeps_her_credence():
    room, (ada, ben) = started(2, agents=0, speakers=1, rounds=4)
    assert ben.ask()["heard"][0][1] == 0
    ada.answer(1.0, -1)
    assert len(ben.ask()["heard"]) == 1
    next_round(room)
    next_round(room)
    assert [reports[1] for reports in ben.ask()["heard"]] == [0, -1, 0]
    assert (ada.ask()["credence"], ben.ask()["credence"]) == (1, 0.5)


def test_scores_by_hand():
    room, players = started(2, agents=0, speakers=1, rounds=2, misleaders=1)
    honest, misleader = sorted(players, key=lambda player: player.ask()["misleads"])
    truth = room.game.question.truth
    for hers, theirs in ((0.8, 0.5), (1.0, 0.3)):  # in the truth
        honest.answer(hers if truth > 0 else 1 - hers, truth)
        misleader.answer(theirs if truth > 0 else 1 - theirs, -truth)
        next_round(room)
    own, other = (0.04 + 0) / 2, (0.25 + 0.49) / 2
    assert honest.ask()["result"]["score"] == pytest.approx((own + other) / 2)
    assert misleader.ask()["result"]["score"] == pytest.approx(own)
    assert (honest.ask()["records"], misleader.ask()["records"]) == ([[0, 1]], [[1, 0]])


def test_only_a_real_finding_can_be_passed_on():
    _, (ada,) = started(1, talk="findings", chance=1.0)
    finding = ada.ask()["heard"][0][0]
    assert "only what you found" in ada.answer(0.5, -finding)["refusal"]
    assert ada.answer(0.5, finding)["answer"]["statement"] == finding


def test_an_agent_who_misleads_passes_on_only_the_findings_that_she_thinks_wrong():
    room, _ = started(1, talk="findings", agents=20, misleaders=20, chance=0.8)
    finish_question(room)
    question, seen = room.game.question, set()
    for seat in room.game.seating.misleaders - room.seated.keys():
        for at in range(7):
            finding, credence = question.heard[at][seat, 0], question.credences[at][seat]
            is_doubted = finding * (credence - 0.5) < 0
            if abs(credence - 0.5) > 1e-9:
                assert question.statements[at][seat] == (finding if is_doubted else 0)
                seen.add(question.statements[at][seat])
    assert seen == {-1, 0, 1}


def test_the_jar_is_drawn_afresh_at_even_odds():
    pairs = Counter()
    for number in range(24):
        room, _ = started(1, key=f"{number:032x}", rounds=2, speakers=1, agents=1)
        finish_question(room)
        room.start_question()
        pairs[tuple(question.truth for question in room.game.questions)] += 1
    assert len(pairs) == 4 and max(pairs.values()) <= 12


def test_the_tables_are_by_seat_and_respond_gives_back_the_agents_credences():
    room, (ada, _) = started(2, rounds=4, misleaders=1)
    ada.answer(0.9, 1)
    finish_question(room)
    room.start_question()
    finish_question(room)
    answers, reports = (
        table(room.game, room.game.questions) for table in (results.answer_table, results.report_table)
    )
    assert len(answers) == 6 * 8 and len(reports) == 6 * 8 * 4
    assert "Student" not in answers.to_csv() + reports.to_csv()
    hers = answers[answers.participant == ada.seat + 1]
    assert hers.credence.tolist() == [0.9] * 4 + [0.5] * 4 and hers.answered.sum() == 1

    said = answers.set_index(["participant", "step"]).statement
    heard = reports.merge(answers[["participant", "step", "A"]]).query("source == 'A' and step > 1")
    assert heard.report.tolist() == [said[row.A, row.step - 1] for row in heard.itertuples()]

    responses = lagado.respond(reports, **listening_keys(room.transcript.rules))
    both = answers.merge(responses, on=["participant", "question", "step"], suffixes=("", "_again"))
    agents = both[both.player == "agent"]
    assert len(agents) == 4 * 8 and agents.credence_again.to_numpy() == pytest.approx(
        agents.credence.to_numpy()
    )
    shown = ada.ask()["result"]["model_credences"]
    assert shown == pytest.approx(both[both.participant == ada.seat + 1].credence_again.tolist()[4:])


def test_a_record_makes_the_same_room_again_at_any_point():
    room, players = started(4, agents=0, rounds=3, misleaders=1)
    random = np.random.default_rng(1)
    for turn in range(7):
        if turn in (1, 5):
            players.append(Player(room, f"Late {turn}"))
        if turn == 4:
            room.remove("Student 0")
        room.start_question()
        for player in players:
            if player.ask()["phase"] == "round" and random.random() < 0.8:
                player.answer(random.random(), int(random.integers(-1, 2)))
        next_round(room)
        again = Room(Transcript.model_validate_json(room.transcript.model_dump_json()))
        for player in players:
            returning = Player(again)
            returning.token = player.token
            assert returning.ask() == player.ask()
