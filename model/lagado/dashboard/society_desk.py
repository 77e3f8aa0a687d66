"""The society's page: a run, a second one to compare with it, and batches of trials."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lagado.dashboard.charts import credences, trust
from lagado.dashboard.desk import Charts, Desk, Files
from lagado.dashboard.editing import caveat, edited, text_of
from lagado.dashboard.experiments import Experiments
from lagado.dashboard.fields import SOCIETY_FIELDS, Field
from lagado.dashboard.lessons import SOCIETY_LESSONS, Lesson
from lagado.dashboard.runs import FIXED_NETWORK, Keys, SocietyRun, without
from lagado.dashboard.story import inquirer_story
from lagado.errors import InputError
from lagado.scenario import keys_from_upload, make_scenario, to_toml
from lagado.scenario.files.agent_table import with_agent_table
from lagado.scenario.roster import Roster
from lagado.seeds import fresh_seed
from lagado.society import Society, export

_LUCK = ("seed", "trial")
_FEW_SOURCES = 8


class SocietyDesk(Desk):
    """Side B is side A with some `changes`, in which None removes a key. They share their luck."""

    introduction = (
        "Each agent weighs a claim, p, which is in fact true. She inquires, hears from others, "
        "and learns whom to trust."
    )
    fields, lessons = SOCIETY_FIELDS, SOCIETY_LESSONS
    run: SocietyRun

    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self.changes: Keys = {"trust_update": "fixed"}
        self.on_b = False  # whether the side panels speak of B
        self.experiments = Experiments()
        self._run_b: SocietyRun | None = None
        self.restart(SocietyRun({"seed": fresh_seed()} | keys))

    def load(self, keys: Keys) -> None:
        run = SocietyRun(keys | {"seed": self.keys["seed"]} if keys.get("seed") is None else keys)
        if without(run.keys, "trial") != without(self.keys, "trial"):
            self.experiments.forget()
        self._run_b = None
        self.restart(run)

    def completed(self, keys: Keys) -> Keys:
        return make_scenario(keys).to_keys()

    def teach(self, lesson: Lesson) -> None:
        super().teach(lesson)
        self.set_changes(lesson.changes)

    def upload(self, name: str, data: bytes) -> list[str]:
        """A scenario replaces the settings, and a bare network joins them. Return what was read."""
        keys = without(keys_from_upload(name, data), "record")
        bare = list(keys) == ["network"] and isinstance(keys["network"], Roster)
        self.load(without(self.keys, "agents", *FIXED_NETWORK) | keys if bare else keys)
        self.lesson = self.selected = None
        return [*self.run.scenario.notes, *["The other settings are as they were."] * bare]

    def add_agent_table(self, name: str, data: bytes) -> list[str]:
        roster = self.run.scenario.network
        if not isinstance(roster, Roster):
            raise InputError("a table of agents needs a network with names. Upload the network first.")
        self.load(without(self.keys, *FIXED_NETWORK) | {"network": with_agent_table(roster, name, data)})
        return list(self.run.scenario.notes)

    @property
    def run_b(self) -> SocietyRun:
        if self._run_b is None:
            keys = {key: value for key, value in (self.keys | self.changes).items() if value is not None}
            try:
                self._run_b = SocietyRun(keys)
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
        self._run_b, self.step = SocietyRun(edited(self.run_b.keys, key, text)), 0
        a, b = self.keys, self._run_b.keys
        self.changes = {name: b.get(name) for name in a | b if b.get(name) != a.get(name)}

    def set_changes(self, changes: Keys) -> None:
        self.changes, self._run_b = without(changes, *_LUCK), None

    def control(self, field: Field) -> dict[str, Any]:
        run = self.current
        note, shut = caveat(run.keys, run.scenario, field.key)
        return field.shown(text_of(run.keys, field.key)) | {"note": note, "shut": shut}

    def headings(self) -> list[str]:
        """What sets A and B apart, in the words of the controls."""
        a, b = self.keys, self.run_b.keys
        differing = [field for field in self.fields if text_of(a, field.key) != text_of(b, field.key)]
        return [
            "; ".join(_setting(field, text_of(keys, field.key)) for field in differing) or "The same settings"
            for keys in (a, b)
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
    ready = {value: label for label, value in field.choices.items()}
    return f"{field.label}: {ready.get(text) or ('its own' if field.kind == 'tables' or not text else text)}"
