"""What a real room does to the game, and what each side may know."""

import io
import json
import threading

import pandas as pd
import pytest

import lagado
from classroom.playing import Player, finish_question, next_round, started
from dashboard.driving import drawn
from lagado.dashboard import permalinks
from lagado.dashboard.classroom import rules as caps
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rooms import rooms
from lagado.dashboard.classroom.rules import Rules
from lagado.dashboard.classroom.transcript import Transcript
from lagado.dashboard.session import Session
from lagado.errors import InputError

PAGE = "http://localhost:8765/"


def teacher(saved=""):
    session = Session()
    session.host.arrive(PAGE, saved)
    session.handle("show", "class")
    return session


def opened(session):
    return rooms.find(session.handle("open_room")["stage"]["room"]["link"][-5:])


def test_a_phones_screen_does_not_depend_on_what_others_believe_or_on_the_jar():
    def screens(credence, flip):
        room, players = started(4, agents=0, rounds=3)
        ada, *others = sorted(players, key=lambda player: player.seat)
        room.game.question.truth *= flip
        for _ in range(3):
            for other in others:
                other.answer(credence, 1)
            yield ada.answer(0.4) | {"name": None}
            next_round(room)

    assert list(screens(0.1, 1)) == list(screens(0.9, -1))


def test_a_stranger_is_told_nothing_of_the_game():
    room, _ = started(2)
    assert Player(room).ask() == {"phase": "join", "name_characters": caps.NAME_CHARACTERS}
    assert "no seat" in Player(room).ask(do="answer", turn=0)["refusal"]


def test_a_double_tap_counts_once_and_a_late_answer_not_at_all():
    room, (ada, ben) = started(2)
    ada.ask(do="join", name="Student 0")
    for _ in range(2):
        ada.answer(0.7, 1)
    assert len(room.transcript.students) == 2 and len(room.answers) == 1
    for _ in range(2):
        room.finish_round(0)
    assert room.game.round == 2
    assert "refusal" not in ada.ask(do="answer", turn=0, credence=0.7, statement=1)
    assert "round was over" in ben.ask(do="answer", turn=0, credence=0.9)["refusal"]
    assert room.answers == {}


def test_a_latecomer_takes_an_agents_seat_or_waits():
    room, players = started(3, agents=1, rounds=3)
    next_round(room)
    late = Player(room, "Late")
    assert (late.joined["phase"], late.joined["round"], late.joined["credence"]) == ("round", 2, 0.5)
    room.remove("Student 0")
    assert players[0].ask()["phase"] == "join"
    later, last = Player(room, "Later"), Player(room, "Last")
    assert later.joined["phase"] == last.joined["phase"] == "waiting"
    finish_question(room)
    assert late.ask()["result"]["credences"] == [None, 0.5, 0.5]

    seats, speakers = [player.seat for player in players[1:]], [*map(list, room.game.seating.speakers)]
    room.start_question()
    assert later.ask()["phase"] == last.ask()["phase"] == "round" and later.ask()["records"] == []
    assert [player.seat for player in players[1:]] == seats and room.game.seating.speakers[:4] == speakers


def test_a_latecomer_is_not_among_the_best_scores_until_she_has_played_a_whole_question():
    session = teacher()
    room = opened(session)
    Player(room, "Ada")
    session.handle("start_question")
    next_round(room)
    Player(room, "Late")
    for names in ({"Ada"}, {"Ada", "Late"}):
        finish_question(room)
        assert {name for _, name in session.handle("refresh")["stage"]["room"]["best"]} == names
        session.handle("start_question")
    session.close()


def test_a_phone_that_has_forgotten_everything_needs_the_teachers_word():
    room, (ada,) = started(1)
    seat, again = ada.seat, Player(room, "student 0")
    assert again.joined["may_claim"] and again.ask(do="claim", name="student 0")["phase"] == "claiming"
    assert "Another phone" in Player(room).ask(do="claim", name="Student 0")["refusal"]
    room.decide_claim("Student 0", False)
    assert (again.ask()["phase"], ada.ask()["phase"]) == ("join", "round")
    again.ask(do="claim", name="Student 0")
    room.decide_claim("Student 0", True)
    assert again.seat == seat and ada.ask()["phase"] == "join"


def test_the_timer_ends_a_round_and_starts_again():
    room, _ = started(1)
    room.set_timer(1)
    moved_on = threading.Event()
    room.watchers.add(moved_on.set)
    assert moved_on.wait(60)
    with room.lock:
        assert room.game.round >= 2 and (room.seconds_left is not None or room.game.revealed)
        room.close()
    assert room.seconds_left is None


@pytest.mark.parametrize(
    "change",
    [
        {"credence": 1.5},
        {"credence": float("nan")},
        {"credence": "0.5"},
        {"statement": 2},
        {"do": "close"},
        {"token": "x"},
        {"name": "x" * caps.MESSAGE_CHARACTERS},
    ],
)
def test_a_bad_message_is_refused_and_changes_nothing(change):
    room, (ada,) = started(1)
    assert ada.ask(**{"do": "answer", "turn": 0} | change)["refusal"]
    assert ada.phone.handle("[")["refusal"] and room.answers == {}


def test_nicknames_are_tidied_and_capped_and_so_are_seats():
    room = Room(Transcript(rules=Rules()))
    assert Player(room, "  Zoë \u202e\n<b> ").joined["name"] == "Zoë <b>"
    for name in ("", " \u200d", "x" * 21):
        assert "1 to 20 characters" in Player(room, name).joined["refusal"]
    for number in range(caps.STUDENTS - 1):
        Player(room, str(number))
    assert "full" in Player(room, "One more").joined["refusal"]


def test_rooms_are_capped_and_a_closed_one_makes_way():
    first, *_ = [rooms.open(Rules()) for _ in range(caps.ROOMS)]
    with pytest.raises(InputError, match="20 rooms"):
        rooms.open(Rules())
    first.close()
    assert rooms.find(rooms.open(Rules()).code.lower()) and not rooms.find(first.code)


def test_too_few_players_are_refused_until_the_rules_change():
    session = teacher()
    session.handle("set_rule", "agents", 0)
    room = opened(session)
    assert "Nobody has joined" in session.handle("start_question")["stage"]["refusal"]
    ada = Player(room, "Ada")
    session.handle("start_question")
    assert "need 4 players, and there are 1" in session.handle("refresh")["stage"]["refusal"]
    Player(room, "Ben")
    assert not session.handle("refresh")["stage"]["refusal"]
    session.handle("set_rule", "agents", 3)
    assert not session.handle("start_question")["stage"]["refusal"] and ada.ask()["phase"] == "round"
    assert "has begun" in session.handle("set_rule", "rounds", 0)["stage"]["refusal"]
    assert room.transcript.rules.rounds == 8


def test_the_form_outlives_a_reload_and_a_room_that_was_left_does_not():
    session = teacher()
    session.handle("set_rule", "rounds", 1)
    opened(session)
    session.handle("close_room")
    session.handle("leave_room")
    version, saved, ask_again = session.host.update_copy("")
    assert session.host.update_copy(version).text is None and not ask_again
    assert opened(teacher(saved)).transcript.model_dump(include={"closed": True, "rules": {"rounds"}}) == {
        "closed": False,
        "rules": {"rounds": 3},
    }


def test_a_question_that_was_cut_short_can_be_downloaded_once_the_room_is_closed():
    session = teacher()
    session.handle("set_rule", "rounds", 0)
    room = opened(session)
    Player(room, "Ada")
    for request in ("start_question", 0, 1, "start_question", 2):
        session.handle(request) if isinstance(request, str) else session.handle("finish_round", request)

    def last_steps():
        files = (session.handle("download", name)["file"] for name in ("answers.csv", "reports.csv"))
        return [pd.read_csv(io.StringIO(file["text"])).step.max() for file in files]

    assert last_steps() == [2, 2]
    session.handle("close_room")
    assert last_steps() == [3, 3]


def test_the_models_game_opens_in_the_dashboard_also_with_findings_and_misleaders():
    session = teacher()
    for rule in ("talk", "misleaders"):
        session.handle("set_rule", rule, 1)
    room = opened(session)
    Player(room, "Ada")
    session.handle("start_question")
    finish_question(room)
    session.handle("close_room")
    text = session.handle("download", "scenario.toml")["file"]["text"]
    other = Session()
    assert not other.handle("upload", "scenario.toml", False, text.encode())["notice"]["bad"]
    credences = other.society.run.society_at(8).credences
    assert credences == pytest.approx(room.game.question.model_credences[-1])


def test_only_the_tab_with_the_key_controls_a_room():
    first = teacher()
    room = opened(first)
    Player(room, "Ada")
    reply = first.handle("refresh")
    other = teacher()
    other.handle("open", reply["panel"]["link"])
    assert other.handle("start_question")["stage"]["room"] is None and room.phase == "lobby"
    teacher(first.host.update_copy("").text).handle("start_question")
    assert room.phase == "round"


@pytest.mark.parametrize(
    "damage",
    [
        {"new_seats": [1]},
        {"rounds": [{}]},
        {"new_seats": [5], "rounds": [{}] * 9},
        {"rules": {"speakers": 9}},
    ],
)
def test_a_damaged_transcript_is_refused(damage):
    transcript = Transcript(rules=Rules()).model_dump(mode="json") | damage
    session = Session()
    update = session.host.arrive(PAGE, permalinks.packed({"rules": {}, "url": "", "transcript": transcript}))
    assert update.text is session.host.update_copy(update.version).text is None
    stage = session.handle("show", "class")["stage"]
    assert stage["room"] is None and "cannot be reopened" in stage["refusal"]


def test_the_teacher_sees_no_evidence_unasked_and_no_seed_until_the_room_closes(tmp_path):
    session = teacher()
    session.handle("set_rule", "rounds", 0)
    room = opened(session)
    ada = Player(room, "Ada")
    replies = [session.handle("start_question")]
    ada.answer(0.9, 1)
    replies += [session.handle("finish_round", 0), session.handle("download", "answers.csv")]
    assert not any(
        each["stage"]["charts"] or each["file"] or "truth" in each["stage"]["room"] for each in replies
    )
    session.handle("show_credences", True)
    assert "1 for blue" in (text := drawn(session)) and "model" not in text

    replies.append(session.handle("finish_round", 1))
    while session.handle("refresh")["stage"]["room"]["band_note"]:
        assert "stopped" not in session.handle("refresh")["stage"]["room"]["band_note"]
    for menu, value in (("credences", "histogram"), ("measure", "brier")):
        session.handle("choose", menu, value)
        assert "ideal observer" in (text := drawn(session)) and "80% of model games" in text
    replies += [session.handle("download", name) for name in ("answers.csv", "reports.csv", "scenario.toml")]
    assert replies[-1]["file"] is None and str(room.transcript.seed()) not in json.dumps(replies)
    assert len(pd.read_csv(io.StringIO(replies[-3]["file"]["text"]))) == 5 * 2

    session.handle("close_room")
    (file := tmp_path / "game.toml").write_text(session.handle("download", "scenario.toml")["file"]["text"])
    society = lagado.Society(file)
    society.run_model()
    assert society.credences == pytest.approx(room.game.question.model_credences[-1])
    assert ada.ask()["result"] and "closed" in Player(room, "Ben").joined["refusal"]
