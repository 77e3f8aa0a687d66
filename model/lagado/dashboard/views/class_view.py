"""The teacher's side of the game that students play on their phones."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import segno

from lagado.dashboard.actions import Count, action, frame, offered
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.classroom import results
from lagado.dashboard.classroom.host import PageUrl
from lagado.dashboard.classroom.projector import Projector
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rooms import rooms, warm_up_game
from lagado.dashboard.classroom.rules import FORM, QUESTIONS
from lagado.dashboard.classroom.transcript import TIMERS
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.views.view import Files, Menu, Tab, View
from lagado.errors import InputError
from lagado.scenario import make_scenario, to_toml
from lagado.spreadsheet import csv_text

_CHARTS = {"lines": "Each credence", "histogram": "Histogram"}
_MEASURES = {name: MEASURES[name].label for name in ("polarization", "brier")}


class ClassView(View):
    name, label, component = "class", "Class", "class"
    menus = (
        Menu("credences", "lines", "Chart", _CHARTS, on=("credences",)),
        Menu("measure", "polarization", "Measure", _MEASURES, on=("measure",)),
    )

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._host, self._projector = tab.host, Projector()

    def charts(self) -> Charts:
        if (room := self._host.room) is None:
            return {}
        with room.lock:
            return self._projector.charts(room, *map(self.chosen, self.menus))

    def files(self) -> Files:
        if (room := self._host.room) is None:
            return {}
        with room.lock:
            return _files_of(room)

    def panel(self) -> dict[str, Any]:
        rules = self._host.rules
        return super().panel() | {
            "rules": rules.in_words(),
            "rule_form": [
                (name, label, [*options.values()], [*options].index(getattr(rules, name)))
                for name, (label, options) in FORM.items()
            ],
            "timers": [f"{seconds} seconds" if seconds else "No timer" for seconds in TIMERS],
        }

    def stage(self) -> dict[str, Any]:
        stage = {"refusal": self._host.refusal, "is_served": rooms.address is not None, "room": None}
        if (room := self._host.room) is None:
            return stage
        with room.lock:
            return stage | {
                "room": _shown(room) | self._invitation(room) | self._projector.verdict(room),
                "refresh_after": 1500 if room.phase == "revealed" else 500,
                **self._projector.replay(room),
            }

    def _invitation(self, room: Room) -> dict[str, Any]:
        """If only this machine can reach the server, a QR code would be of no use."""
        host = self._host
        urls = rooms.address.for_others(host.page_url) if rooms.address else []
        url = host.chosen_url if host.chosen_url in urls else next(iter(urls), host.page_url)
        link = f"{url.rstrip('/')}/join/{room.code}"
        return {"link": link, "qr": _qr_code(link) if urls else None, "urls": urls, "url": url}

    def close(self) -> None:
        """The room stays open: the tab may only be reloading."""
        self._projector.close()

    def _tell_room(self, method: Callable[..., None], *arguments: Any) -> None:
        with self._host.refusing():
            if (room := self._host.room) is None or room.transcript.closed:
                raise InputError("No room is open.")
            with room.lock:
                method(room, *arguments)

    @action
    def set_rule(self, name: str, option: Count) -> None:
        value = offered(dict(enumerate(offered(FORM, name).options)), option)
        rules = self._host.rules.model_copy(update={name: value})
        if self._host.room:
            self._tell_room(Room.set_rules, rules)
        else:
            self._host.next_rules = rules

    @action
    def open_room(self) -> None:
        with self._host.refusing():
            if rooms.address and not self._host.room:
                self._host.room = rooms.open(self._host.next_rules)
                warm_up_game()

    @action
    def use_address(self, url: PageUrl) -> None:
        self._host.chosen_url = url

    @action
    def remove(self, name: str) -> None:
        self._tell_room(Room.remove, name)

    @action
    def decide_claim(self, name: str, granted: bool) -> None:
        self._tell_room(Room.decide_claim, name, granted)

    @action
    def start_question(self) -> None:
        self._tell_room(Room.start_question)
        self._projector.step = None

    @action
    def finish_round(self, turn: int) -> None:
        self._tell_room(Room.finish_round, turn)

    @action
    def set_timer(self, option: Count) -> None:
        self._tell_room(Room.set_timer, offered(dict(enumerate(TIMERS)), option))

    @action
    def show_credences(self, showing: bool) -> None:
        self._tell_room(Room.show_credences, showing)

    @action
    def close_room(self) -> None:
        self._tell_room(Room.close)

    @action
    def leave_room(self) -> None:
        if self._host.room and self._host.room.transcript.closed:
            self.close()
            self._host.next_rules, self._host.room = self._host.rules, None
            self._projector = Projector()
            self.choices.clear()

    @frame
    def seek(self, step: int) -> None:
        self._projector.step = step

    @frame
    def advance(self, steps: int) -> None:
        if self._host.room:
            self.seek(self._projector.round_shown(self._host.room) + steps)

    @action
    def rescale(self, log: bool) -> None:
        self._projector.log = log


def _shown(room: Room) -> dict[str, Any]:
    transcript, game = room.transcript, room.game
    return {
        "phase": room.phase,
        "closed": transcript.closed,
        "students": [
            (her.name, "waiting" if game and her.seat is None else "sent" if her.seat in room.answers else "")
            for her in transcript.students
        ],
        "claims": list(room.claims),
        "question": len(transcript.new_seats),
        "may_ask": len(transcript.new_seats) < QUESTIONS,
        "round": game and game.round,
        "rounds": transcript.rules.rounds,
        "turn": room.turn,
        "answered": len(room.answers),
        "seated": len(room.seated),
        "timer": sum(seconds < transcript.timer for seconds in TIMERS),
        "seconds_left": room.seconds_left,
        "showing": transcript.showing,
    }


def _files_of(room: Room) -> Files:
    """Until the room closes, neither the open question nor the seed, which would give away those to come."""
    if (game := room.game) is None:
        return {}
    closed = room.transcript.closed
    questions = [each for each in game.questions if each.answers] if closed else game.finished_questions

    def scenario() -> str:
        keys = game.seating.whole_game(len(questions)) | {"seed": room.transcript.seed()}
        return to_toml(make_scenario(keys).to_keys())

    files: Files = {
        "answers.csv": ("Answers", lambda: csv_text(results.answer_table(game, questions))),
        "reports.csv": ("Reports", lambda: csv_text(results.report_table(game, questions))),
    }
    if closed:
        files["scenario.toml"] = ("The model's game", scenario)
    return files if questions else {}


@lru_cache(maxsize=64)
def _qr_code(link: str) -> str:
    return segno.make_qr(link, error="m").svg_data_uri(omitsize=True, border=2, light="#fff")
