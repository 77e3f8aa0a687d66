"""The study of Pallavicini, Hallsson and Kappel (2021), and its figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import truncnorm

from lagado.experiment.plots import curves
from lagado.experiment.results import Results
from lagado.experiment.runner import run
from lagado.figures import save, style
from lagado.scenario import read_keys
from lagado.scenario.notation.parsing import parse_probability
from lagado.studies.groups import GROUPS, STUDY_FILE

# The paper's words about thresholds can be read in three ways. The study's file has the literal one.
READINGS: dict[str, dict[str, str]] = {
    "literal": {},
    "truthful": {"threshold": "uniform(0.531, 1)"},
    "laputa": {"threshold": "0.5*0.499999 + 0.5*0.500001", "network": "laputa(uniform(0, 1))"},
}
_COURSE_TRIALS = 1000
_COURSE_INTERVALS = {"low": [0.1, 0.45, 0.8], "high": [0.2, 0.55, 0.9]}


def reproduce(
    out: Path,
    reading: str = "literal",
    trials: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Path]:
    """Run the study into `out`, or carry on with it there. Return the summary's and the figures' paths."""
    keys: dict[str, Any] = (
        read_keys(STUDY_FILE) | READINGS[reading] | ({} if trials is None else {"trials": trials})
    )
    study = run(keys, out=out, workers=workers, scheduler=scheduler)
    # Every step of every trial would be 177 million rows, so time courses come from a part of the study.
    courses = run(
        keys,
        out=out / "time-courses",
        workers=workers,
        scheduler=scheduler,
        sweep={"development": keys["sweep"]["development"][:1], "interval": _COURSE_INTERVALS},
        trials=min(keys["trials"], _COURSE_TRIALS),
        record=["steps"],
    )
    paths = [out / "summary.csv"]
    for name, figure in _figures(study, courses, reading):
        paths += save(figure, out / "figures", name, ("png", "svg", "pdf"))
    return paths


def _figures(study: Results, courses: Results, reading: str) -> Iterator[tuple[str, Figure]]:
    trust = "initial trust (centre)"
    summary = study.summary.assign(**{trust: (study.summary["low"] + study.summary["high"]) / 2})
    for measure in ("polarization", "polarization_change", "mean_credence"):
        figure = curves(summary, measure, trust, "group", panels=["development"])
        figure.suptitle(f"After 30 steps: {reading} reading, {summary['trials'].max():,} trials a point")
        yield measure, figure
    steps = courses.time_courses
    steps = steps.assign(
        trust=[f"both trusts {low} to {high}" for low, high in steps[["low", "high"]].to_numpy()]
    )
    for measure in ("polarization", "mean_credence"):
        figure = curves(steps, measure, "step", "group", panels=["trust"])
        figure.suptitle(f"Step by step: {reading} reading, {steps['trials'].max():,} trials a curve")
        yield f"{measure}-steps", figure
    yield "starting-beliefs", _starting_beliefs()


@style()
def _starting_beliefs() -> Figure:
    figure, credence = Figure(figsize=(11.7, 2.6)), np.linspace(0, 1, 401)
    for number, (axes, name) in enumerate(
        zip(figure.subplots(1, len(GROUPS), sharey=True), GROUPS, strict=True)
    ):
        shapes = parse_probability(GROUPS[name]).shapes
        centres, sds, weights = np.array([(*shape.parameters, shape.weight) for shape in shapes]).T
        density = (
            truncnorm.pdf(credence[:, None], -centres / sds, (1 - centres) / sds, centres, sds) @ weights
        )
        axes.fill_between(credence, density, color=f"C{number}", alpha=0.8, linewidth=0)
        axes.set(title=name, xlabel="starting credence", ylabel="density", xticks=[0, 0.5, 1], ymargin=0.02)
        axes.label_outer()
    return figure
