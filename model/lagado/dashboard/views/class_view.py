"""The teacher's side of the game that students play on their phones."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import segno

from lagado.dashboard.actions import Count, action, frame, offered
from lagado.dashboard.classroom import results
from lagado.dashboard.classroom.host import PageUrl
from lagado.dashboard.classroom.projector import MENUS, Projector
from lagado.dashboard.classroom.record import TIMERS
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rooms import rehearse, rooms
from lagado.dashboard.classroom.rules import FORM, QUESTIONS
from lagado.dashboard.views.view import Charts, Tab, View
from lagado.errors import InputError
from lagado.scenario import make_scenario, to_toml
from lagado.spreadsheet import csv_text


class ClassView(View):
    name, label, component = "class", "Class", "class"

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._host, self._projector = tab.host, Projector()

    def _tell_room(self, method: Callable[..., None], *arguments: Any) -> None:
        with self._host.refusing():
            if self._host.room is None or self._host.room.record.closed:
                raise InputError("No room is open.")
            with self._host.room.lock:
                method(self._host.room, *arguments)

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
                rehearse()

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
        if self._host.room and self._host.room.record.closed:
            self.close()
            self._host.next_rules, self._host.room, self._projector = (
                self._host.room.record.rules,
                None,
                Projector(),
            )

    @action
    def download(self, name: str) -> None:
        if self._host.room:
            with self._host.room.lock:
                self.tab.send_file(name, offered(_files_of(self._host.room), name)[1]())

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

    @action
    def choose(self, menu: str, value: str) -> None:
        offered(offered(MENUS, menu)[1], value)
        self._projector.chosen[menu] = value

    def charts(self) -> Charts:
        if self._host.room is None:
            return {}
        with self._host.room.lock:
            return self._projector.charts(self._host.room)

    def menu_of(self, chart: str) -> str | None:
        menu = chart.partition("-")[0]
        return menu if menu in MENUS else None

    def panel(self) -> dict[str, Any]:
        rules = self._host.rules
        return {
            "rules": rules.in_words(),
            "rule_form": [
                (name, label, [*options.values()], [*options].index(getattr(rules, name)))
                for name, (label, options) in FORM.items()
            ],
            "timers": [f"{seconds} seconds" if seconds else "No timer" for seconds in TIMERS],
            "menus": self._projector.menus(),
        }

    def stage(self) -> dict[str, Any]:
        stage: dict[str, Any] = {
            "refusal": self._host.refusal,
            "is_served": rooms.address is not None,
            "room": None,
        }
        if (room := self._host.room) is None:
            return stage
        with room.lock:
            shown = _shown(room) | self._invitation(room) | self._projector.verdict(room)
            stage |= {"room": shown} | self._projector.replay(room)
            return stage | {"refresh_after": 1500 if room.phase == "revealed" else 500}

    def _invitation(self, room: Room) -> dict[str, Any]:
        """If only this machine can reach the server, a QR code would be of no use."""
        urls = rooms.address.for_others(self._host.page_url) if rooms.address else []
        url = (
            self._host.chosen_url if self._host.chosen_url in urls else next(iter(urls), self._host.page_url)
        )
        link = f"{url.rstrip('/')}/join/{room.code}"
        return {"link": link, "qr": _qr_code(link) if urls else None, "urls": urls, "url": url}

    def close(self) -> None:
        """The room stays open: the tab may only be reloading."""
        self._projector.close()


def _shown(room: Room) -> dict[str, Any]:
    record, game = room.record, room.game
    return {
        "phase": room.phase,
        "closed": record.closed,
        "students": [
            (her.name, "waiting" if game and her.seat is None else "sent" if her.seat in room.answers else "")
            for her in record.students
        ],
        "claims": list(room.claims),
        "question": len(record.new_seats),
        "may_ask": len(record.new_seats) < QUESTIONS,
        "round": game and game.round,
        "rounds": record.rules.rounds,
        "turn": len(record.rounds),
        "answered": len(room.answers),
        "seated": len(room.seated),
        "timer": sum(seconds < record.timer for seconds in TIMERS),
        "seconds_left": room.seconds_left,
        "showing": record.showing,
        "files": [(name, label) for name, (label, _) in _files_of(room).items()],
    }


def _files_of(room: Room) -> dict[str, tuple[str, Callable[[], str]]]:
    """Until the room closes, neither the open question nor the seed, which would give away those to come."""
    if (game := room.game) is None:
        return {}
    closed = room.record.closed
    questions = [each for each in game.questions if each.answers] if closed else game.finished_questions

    def scenario() -> str:
        keys = game.seating.whole_game(len(questions)) | {"seed": room.record.seed()}
        return to_toml(make_scenario(keys).to_keys())

    files = {
        "answers.csv": ("Answers", lambda: csv_text(results.answer_table(game, questions))),
        "reports.csv": ("Reports", lambda: csv_text(results.report_table(game, questions))),
    }
    if closed:
        files["scenario.toml"] = ("The model's game", scenario)
    return files if questions else {}


@lru_cache(maxsize=64)
def _qr_code(link: str) -> str:
    return segno.make_qr(link, error="m").svg_data_uri(omitsize=True, border=2, light="#fff")
