"""The society's page: a run, a second one to compare with it, and batches of trials."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lagado.dashboard.charts import credences, trust
from lagado.dashboard.desk import Charts, Desk, Files
from lagado.dashboard.editing import FIXED_NETWORK, caveat, edited, text_of, without
from lagado.dashboard.experiments import Experiments
from lagado.dashboard.fields import SOCIETY_FIELDS, Field
from lagado.dashboard.lessons import SOCIETY_LESSONS, Lesson
from lagado.dashboard.runs import Keys, SocietyRun
from lagado.dashboard.story import inquirer_story
from lagado.errors import InputError
from lagado.scenario import keys_from_upload, make_scenario, to_toml
from lagado.scenario.roster import Roster
from lagado.seeds import fresh_seed
from lagado.society import Society, export

_LUCK = ("seed", "trial")
_FIRST_CHANGES = {"trust_update": "fixed"}
_FEW_SOURCES = 8


class SocietyDesk(Desk):
    """Setting B is setting A with some `changes`, in which None removes a key. Both have the same luck."""

    fields, lessons = SOCIETY_FIELDS, SOCIETY_LESSONS
    run: SocietyRun

    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self.keys, self.changes = {}, dict(_FIRST_CHANGES)
        self.on_b = False  # whether the side panels speak of B
        self.experiments = Experiments()
        self._run_b: SocietyRun | None = None
        self.load(keys)

    def load(self, keys: Keys) -> None:
        if keys.get("seed") is None:
            keys = keys | {"seed": self.keys.get("seed", fresh_seed())}
        run = SocietyRun(keys)
        checked = run.scenario.to_keys() | {"trial": run.model.trial}
        if "direction" in keys and "agent" in keys:  # Keep the links as given, so that it can be undone.
            checked |= {key: keys[key] for key in FIXED_NETWORK if key in keys}
        if without(checked, "trial") != without(self.keys, "trial"):
            self.experiments.forget()
        self._run_b = None
        self.restart(checked, run)

    def completed(self, keys: Keys) -> Keys:
        return make_scenario(keys).to_keys()

    def teach(self, lesson: Lesson) -> None:
        super().teach(lesson)
        self.changes = dict(lesson.changes)

    def upload(self, name: str, data: bytes) -> list[str]:
        """A scenario replaces the settings, and a bare network joins them. Return what was read."""
        keys = without(keys_from_upload(name, data), "record")
        if list(keys) == ["network"] and isinstance(keys["network"], Roster):
            keys = without(self.keys, "agents", *FIXED_NETWORK) | keys
        self.load(keys)
        self.lesson = None
        return list(self.run.scenario.notes)

    @property
    def keys_b(self) -> Keys:
        return {key: value for key, value in (self.keys | self.changes).items() if value is not None}

    @property
    def run_b(self) -> SocietyRun:
        if self._run_b is None:
            try:
                self._run_b = SocietyRun(self.keys_b)
            except InputError:  # A has changed so that B's changes no longer fit. The heading shows it.
                self.changes, self._run_b = {}, self.run
        return self._run_b

    @property
    def current(self) -> SocietyRun:
        return self.run_b if self.on_b else self.run

    def apply(self, key: str, text: str) -> None:
        if not self.on_b or key in _LUCK:
            self.load(edited(self.keys, key, text))
            return
        keys = edited(self.keys_b, key, text)
        self._run_b, self.step = SocietyRun(keys), 0
        self.changes = {
            name: keys.get(name) for name in self.keys | keys if keys.get(name) != self.keys.get(name)
        }

    def set_changes(self, changes: Keys) -> None:
        self.changes, self._run_b = without(changes, *_LUCK), None

    def control(self, field: Field) -> dict[str, Any]:
        scenario = self.current.scenario
        keys = self.keys_b if self.on_b else self.keys
        note, shut = caveat(keys, scenario, field.key)
        return field.shown(text_of(keys, field.key)) | {"note": note, "shut": shut}

    def headings(self) -> list[str]:
        """What sets A and B apart, in the words of the controls."""
        self.run_b  # noqa: B018 (making it drops changes that no longer fit)
        differing = [f for f in self.fields if text_of(self.keys, f.key) != text_of(self.keys_b, f.key)]
        return [
            "; ".join(_setting(field, text_of(keys, field.key)) for field in differing) or "The same settings"
            for keys in (self.keys, self.keys_b)
        ]

    def length(self, view: str) -> int:
        return max(self.run.length, self.run_b.length) if view == "compare" else self.run.length

    def charts(self, view: str, log: bool) -> Charts:
        if view in ("typical", "sweep"):
            return self.experiments.charts(view, self.run)
        runs = [self.run, self.run_b] if view == "compare" else [self.run]
        past = [run.log_odds[: run.reach(self.step) + 1] for run in runs]
        scale = credences.Scale.fitting(past, log, ("not-p", "p"), "agent")
        if view == "society":
            charts = self._charts_of(self.run, scale)
            few = len(self.run.speakers) <= _FEW_SOURCES
            last = ("measures", "lines", "trust") if few else ("matrix", "lines", "measures")
            return {name: charts[name] for name in ("histogram", "network", *last)}
        a, b = (self._charts_of(run, scale) for run in runs)
        return {
            f"{name}-{side}": charts[name]
            for side, charts in (("a", a), ("b", b))
            for name in ("histogram", "lines", "measures")
        }

    def _charts_of(self, run: SocietyRun, scale: credences.Scale) -> Charts:
        step = run.reach(self.step)
        selected = self.selected if (self.selected or 0) < len(run.names) else None
        return {
            "histogram": partial(
                credences.histogram, log_odds=run.log_odds[step], scale=scale, selected=selected
            ),
            "network": partial(trust.network, run=run, step=step, scale=scale, selected=selected),
            "matrix": partial(trust.matrix, run=run, step=step, selected=selected),
            "trust": partial(trust.over_time, run=run, step=step),
            "lines": partial(credences.lines, run=run, step=step, scale=scale, selected=selected),
            "measures": partial(credences.measures, run=run, step=step),
        }

    def story(self, agent: int, page: int) -> dict[str, Any]:
        return inquirer_story(self.current, agent, self.current.reach(self.step), page)

    def files(self) -> Files:
        return {
            "scenario.toml": ("The scenario", self._toml),
            **super().files(),
            "agents.csv": ("Agents at this step", partial(self._export, export.agents_csv)),
            "links.csv": ("Links at this step", partial(self._export, export.links_csv)),
            "society.graphml": ("Network at this step", partial(self._export, export.graphml)),
            **self.experiments.files(),
        }

    def _toml(self) -> str:
        trial = self.keys["trial"]
        notes = [f"The run on the screen was trial {trial}."] if trial else []
        return to_toml({"notes": notes} | self.current.scenario.to_keys())

    def _export(self, write: Callable[[Society], str]) -> str:
        return write(self.current.society_at(self.step))


def _setting(field: Field, text: str) -> str:
    ready = {value: label.lower() for label, value in field.choices.items()}
    plain = ready.get(text) or ready.get(f"{text}.0")
    return f"{field.label}: {plain or ('its own' if field.kind == 'tables' or not text else text)}"
