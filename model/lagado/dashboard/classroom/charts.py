"""The projector's charts. They are all of the seats that students hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from lagado.arrays import Array
from lagado.dashboard.charts.palette import INK
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.charts.svg import Axis, Drawing, Plot, Size, Swatch, points
from lagado.dashboard.classroom.seating import name_of
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs.run import Run

_STUDENTS, _MODEL, _BAND, _IDEAL = "#c2187a", "#00897b", "#cde9e6", INK


class _Playback:
    """Credences that were played already, to be stepped through like a model."""

    def __init__(self, credences: Array, length: int) -> None:
        self._rows, self.length = iter(logit(credences)), length
        self.step()

    def step(self) -> None:
        self.log_odds = next(self._rows)


def played_run(credences: Sequence[Array], seats: list[int], rounds: int) -> Run:
    """From the even odds that everyone starts at."""
    rows = np.array([np.full(len(seats), 0.5), *(each[seats] for each in credences)])
    return Run(_Playback(rows, rounds), [f"Seat {name_of(seat)}" for seat in seats])  # type: ignore[type-var]


@dataclass(frozen=True)
class RoomScene(Scene):
    """Its `side` is its whole title."""

    def titled(self, title: str) -> str:
        return self.side

    def time_axes(self, plot: Plot, vertical: Axis, margin: float = 6) -> None:
        plot.axes(Axis.spanning("Round", 0, self.run.length, 10, whole=True), vertical, margin)


def scenes(runs: dict[str, Run], step: int, log: bool) -> list[RoomScene]:
    scale = Scale.fitting(list(runs.values()), step, log, ("orange", "blue"), "seat")
    return [RoomScene(run, step, scale, side=title) for title, run in runs.items()]


def series(scene: Scene, measure: str, truth: int) -> Array:
    """Up to the scene's round."""
    in_truth = expit(truth * scene.run.log_odds[: scene.step + 1])
    return {
        "veritistic_value": in_truth.mean(axis=1),
        "polarization": in_truth.std(axis=1),
        "brier": np.mean((1 - in_truth) ** 2, axis=1),
    }[measure]


def band_of(steps: pd.DataFrame, measure: str, rounds: int) -> Array:
    """Where the middle 80% of many games lay as each round of their last question ended."""
    last = steps[steps.step > steps.step.max() - rounds]
    return last.groupby("step")[f"{measure}[students]"].quantile(np.array([0.1, 0.9])).unstack().to_numpy().T


def comparison(
    size: Size,
    scenes: Sequence[Scene],
    measure: str,
    truth: int,
    band: Array | None = None,
    ideal: Sequence[float] = (),
    menu: bool = False,
) -> Drawing:
    """The students, and then whichever are given of the model, its band and the ideal observer."""
    step, about = scenes[0].step, MEASURES[measure]
    looks = zip(scenes, (("students", _STUDENTS, 4.5), ("model", _MODEL, 2.5)), strict=False)
    curves = [(*look, series(scene, measure, truth)) for scene, look in looks]
    if ideal:
        curves.append(("ideal observer", _IDEAL, 1.2, np.array([0.5, *ideal[:step]])))
    legend = [
        Swatch(f"{name} {ys[-1]:.2f}", colour, dashed=colour == _MODEL) for name, colour, _, ys in curves
    ]
    if band is not None:
        legend.append(Swatch("80% of model games", _BAND))
    plot = Plot(size, about.label, legend, menu)
    scenes[0].time_axes(plot, Axis.spanning("Value", 0, about.most or 1, 5 if about.most == 0.5 else 4), 12)
    if band is not None:
        xs = plot.x(np.arange(band.shape[1] + 1))
        low, high = (plot.y(np.array([curves[0][-1][0], *edge])) for edge in band)
        plot.add(f'<polygon points="{points(xs, low)} {points(xs[::-1], high[::-1])}" fill="{_BAND}"/>')
    for _, colour, width, ys in curves:  # The thinner lie on top.
        plot.curve(plot.x(np.arange(step + 1)), plot.y(ys), colour, width, dashed=colour == _MODEL)
        plot.dot(plot.x(step), plot.y(ys[-1]), width + 2, colour)
    return plot.drawing()
