"""What the class is shown of its own credences, and what it is set beside once the jar is revealed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lagado import P
from lagado.dashboard.batches import Batch, Batches
from lagado.dashboard.charts import credences
from lagado.dashboard.charts.svg import Charts, Drawing, Size
from lagado.dashboard.classroom import charts
from lagado.dashboard.classroom.game import Game
from lagado.dashboard.classroom.room import Room
from lagado.scenario import make_scenario
from lagado.scenario.sweep import Cell, Experiment

GAMES = 500  # that the model's agents play by themselves, for the band
_BEST = 3


class Projector:
    def __init__(self) -> None:
        self.step: int | None = None  # the round that is being replayed
        self.log = False
        self._batches = Batches()

    def close(self) -> None:
        self._batches.cancel()

    def round_shown(self, room: Room) -> int:
        last = len(room.game.question.answers) if room.game else 0
        return last if self.step is None or room.phase != "revealed" else max(0, min(self.step, last))

    def replay(self, room: Room) -> dict[str, Any]:
        """The page's Play bar."""
        if room.phase != "revealed":
            return {}
        bar = {"speed": 1, "unit": "Round", "log": self.log}
        return bar | {"step": self.round_shown(room), "length": room.transcript.rules.rounds}

    def charts(self, room: Room, chart: str, measure: str) -> Charts:
        """`chart` and `measure` are as chosen in the menus."""
        if (game := room.game) is None or not (seats := _students_seats(room, game)):
            return {}
        question, rounds, step = game.question, game.rules.rounds, self.round_shown(room)
        others = self._other_games(game, seats).results  # They are played while the class plays.
        students = charts.played_run(question.credences, seats, rounds)
        if not game.revealed:
            if not room.transcript.showing:
                return {}
            (scene,) = charts.scenes(
                {f"Students after round {step}" if step else "Students": students}, step, False
            )
            return {
                "histogram": partial(credences.histogram, scene=scene),
                "polarization": partial(charts.comparison, scenes=[scene], measure="polarization", truth=P),
            }
        model = charts.played_run(question.model_credences, seats, rounds)
        scenes = charts.scenes({"Students": students, "The model in the same seats": model}, step, self.log)

        def compare(measure: str, **more: Any) -> Callable[[Size], Drawing]:
            band = None if others is None else charts.band_of(others.steps, measure, rounds)
            return partial(
                charts.comparison, scenes=scenes, measure=measure, truth=question.truth, band=band, **more
            )

        draw = credences.lines if chart == "lines" else credences.histogram
        return {
            "credences-students": partial(draw, scene=scenes[0]),
            "credences-model": partial(draw, scene=scenes[1]),
            "truth": compare("veritistic_value", ideal=question.ideal_values),
            "measure": compare(measure, menu=True),
        }

    def verdict(self, room: Room) -> dict[str, Any]:
        if (game := room.game) is None or not game.revealed:
            return {}
        question, seats = game.question, _students_seats(room, game)
        verdict: dict[str, Any] = {"truth": question.truth, "best": _best_scores(room, game), "values": []}
        if seats:
            means = [np.mean(each[-1][seats]) for each in (question.credences, question.model_credences)]
            in_truth = [float(mean if question.truth == P else 1 - mean) for mean in means]
            batch = self._other_games(game, seats)
            verdict["values"] = [f"{value:.2f}" for value in (*in_truth, question.ideal_values[-1])]
            verdict["band_note"] = (
                "" if batch.results is not None else f"The model's other games: {batch.status()['text']}"
            )
        return verdict

    def _other_games(self, game: Game, seats: list[int]) -> Batch:
        inputs = (len(game.questions), seats)
        if batch := self._batches.made_from(inputs):
            return batch
        scenario = make_scenario(game.seating.whole_game(*inputs) | {"trials": GAMES, "seed": 0})
        return self._batches.start(inputs, Experiment((Cell({}, scenario),), record=("steps",)))


def _students_seats(room: Room, game: Game) -> list[int]:
    """Those that students held in the last finished round."""
    return sorted(game.question.answers[-1] if game.question.answers else room.seated)


def _best_scores(room: Room, game: Game) -> list[tuple[float, str]]:
    """A latecomer missed the hardest rounds, and a misleader's score is of another kind."""
    scores = sorted(
        (room.results[seat]["score"], her.name)
        for seat, her in room.seated.items()
        if seat not in game.seating.misleaders and None not in room.results[seat]["credences"]
    )
    # A list of everyone else would give the misleaders away.
    return [] if game.rules.misleaders and len(scores) <= _BEST else scores[:_BEST]
