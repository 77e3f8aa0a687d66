"""The society's page: a run, a second one to compare with it, and batches of trials."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lagado.dashboard.charts import credences, trust
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.experiments import Experiments
from lagado.dashboard.forms import groups, interventions, sweeps
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.editing import (
    caveat,
    edited,
    text_of,
    without_fixed_network,
    without_idle_parameters,
)
from lagado.dashboard.forms.sketch import Sketch
from lagado.dashboard.forms.society_controls import SOCIETY_CONTROLS, class_control, parameter_controls
from lagado.dashboard.lessons import SOCIETY_LESSONS
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.permalinks import Places, Setup
from lagado.dashboard.questions import PairedQuestion, Question, SweepQuestion, affordable_trials
from lagado.dashboard.runs import Keys, SocietyRun, without
from lagado.dashboard.story import inquirer_story
from lagado.dashboard.workspaces.sides import LUCK, changes_between, headings, side_b
from lagado.dashboard.workspaces.workspace import OPENING_SEED, Charts, Files, Remarks, Workspace
from lagado.errors import InputError
from lagado.scenario import keys_from_upload, make_scenario, to_toml
from lagado.scenario.files.agent_table import with_agent_table
from lagado.scenario.networks.roster import Roster
from lagado.scenario.schema import OTHERS
from lagado.scenario.traits import AGENT_TRAITS
from lagado.seeds import fresh_seed
from lagado.society.model import Society
from lagado.society.plumbing import export

BATCH_VIEWS = ("typical", "paired", "sweep")
_TWO_SIDED = ("compare", "paired")
_FEW_SOURCES = 8
_MEASURE_LABELS = {name: measure.label for name, measure in MEASURES.items()}
# Each menu's options. "measure" is for one run, and each batch view has one of its own.
MENUS = {
    "chart": {"lines": "Each credence", "histogram": "Histogram", "network": "Network", "matrix": "Matrix"},
    **dict.fromkeys(("measure", *BATCH_VIEWS), _MEASURE_LABELS),
}
_FIRST_CHOICES = dict.fromkeys(MENUS, "polarization") | {"chart": "lines", "paired": "brier"}


class SocietyWorkspace(Workspace):
    """`run` is side A. While `on_b`, the panels and the views of a single side are about B."""

    model_in_words = (
        "A claim p is true, and each agent has a credence in it.",
        "In each step she may get a result from her own inquiry, and may hear p or not-p from others.",
        "She weighs each report by her trust in its source: above 0.5 it counts for what it says, "
        "and below 0.5 against.",
        "Then she trusts the source more if she expected the report, and less if she did not.",
    )
    lessons = SOCIETY_LESSONS
    run: SocietyRun

    def __init__(self, keys: Keys, classes: Sequence[type] = ()) -> None:
        super().__init__()
        self.classes = classes
        self.run = SocietyRun({"seed": fresh_seed()} | keys, classes)
        self.changes: Keys = {"trust_update": "fixed"}
        self.on_b = False
        self.choices = _FIRST_CHOICES
        self.places: Places = {}
        self.sweep: tuple[str, str] | None = None  # the key, and its values as typed
        self.experiments = Experiments()
        self._b: tuple[SocietyRun, dict[str, str]] | None = None
        self._other_remarks: Remarks = {}

    def load(self, keys: Keys) -> None:
        run = SocietyRun(
            keys | {"seed": self.keys["seed"]} if keys.get("seed") is None else keys, self.classes
        )
        if without(run.keys, "trial") != without(self.keys, "trial"):
            self.experiments.cancel()
        self.run, self._b, self.step, self.remarks = run, None, 0, self.refusals

    def revise(self, keys: Keys) -> None:
        """Load these keys on the side that is shown."""
        if not self.on_b:
            self.load(keys)
            return
        before, run = self.run_b, SocietyRun(keys | {key: self.keys[key] for key in LUCK}, self.classes)
        waiting = {
            key: self.changes[key] for key in self.misfits if run.keys.get(key) == before.keys.get(key)
        }
        self.changes = changes_between(self.keys, run.keys) | waiting
        self._b, self.step, self.remarks = None if waiting else (run, {}), 0, self.refusals
        self.experiments.cancel()

    def completed(self, keys: Keys) -> Keys:
        return make_scenario(keys).to_keys()

    def setup(self) -> Setup:
        chosen = {menu: choice for menu, choice in self.choices.items() if choice != _FIRST_CHOICES[menu]}
        more = {"changes": self.changes, "on_b": self.on_b, "sweep": self.sweep, "choices": chosen}
        return super().setup().model_copy(update=more | {"places": self.places})

    def resume(self, setup: Setup) -> None:
        super().resume(setup)
        self.changes, self.on_b, self.sweep = without(setup.changes, *LUCK), setup.on_b, setup.sweep
        known = {menu: choice for menu, choice in setup.choices.items() if choice in MENUS.get(menu, ())}
        self.choices, self._other_remarks = _FIRST_CHOICES | known, {}
        self.places = setup.places

    def restore_defaults(self) -> None:
        self.revise({"seed": OPENING_SEED})
        self.remarks, self.lesson = {}, self.lesson if self.on_b else None

    def upload(self, name: str, data: bytes) -> list[str]:
        """A scenario replaces the settings, and a bare network joins them."""
        keys = without(keys_from_upload(name, data), "record")
        keys, sweep = self._apart_from_sweep(keys) if "sweep" in keys else (keys, None)
        bare = list(keys) == ["network"] and isinstance(keys["network"], Roster)
        self.revise(without(without_fixed_network(self.current.keys), "agents") | keys if bare else keys)
        self.lesson, self.selected, self.remarks, self.places = None, None, {}, {}
        self.sweep = sweep or self.sweep
        notes = [*self.current.scenario.notes, *["The other settings are as they were."] * bare]
        return notes + ["Its sweep is ready to run in Sweep. The other views show its first value."] * bool(
            sweep
        )

    def _apart_from_sweep(self, keys: Keys) -> tuple[Keys, tuple[str, str]]:
        with suppress(InputError):
            keys, key, values = sweeps.taken_apart(keys)
            if control := SocietyWorkspace(keys, self.classes).sweepable().get(key):
                return keys, (key, sweeps.as_typed(control, values))
        raise InputError(
            "the page opens only sweeps like those that it saves. Run this file with `lagado run`, "
            "or remove its [sweep] table."
        )

    def add_agent_table(self, name: str, data: bytes) -> list[str]:
        keys = self.current.keys
        if "agent" not in keys:
            raise InputError("a table of agents needs a network with names. Upload the network first.")
        roster = with_agent_table(Roster.from_tables(keys["agent"], keys.get("link", [])), name, data)
        if column := roster.agent_columns.get("group"):
            keys = groups.with_members(keys, (label for label in column.values if label != OTHERS))
        self.revise(keys | roster.to_tables())
        return [roster.reading.line(len(roster.names), len(roster.speakers))] if roster.reading else []

    def _side_b(self) -> tuple[SocietyRun, dict[str, str]]:
        self._b = self._b or side_b(self.run, self.changes)
        return self._b

    @property
    def run_b(self) -> SocietyRun:
        return self._side_b()[0]

    @property
    def misfits(self) -> dict[str, str]:
        """Those of B's changes that do not fit A as it is now, and why. They come back when they do."""
        return self._side_b()[1]

    @property
    def current(self) -> SocietyRun:
        return self.run_b if self.on_b else self.run

    def turn_to(self, on_b: bool) -> None:
        if on_b != self.on_b:
            self.on_b, self.remarks, self._other_remarks = on_b, self._other_remarks, self.refusals

    def set_beside_left_alone(self) -> None:
        """Make A the run that is shown, and B the same run without its events."""
        step = self.step
        if self.on_b:
            self.load(self.run_b.keys)
            self.turn_to(False)
        waiting = [event for event in self.keys.get("event", ()) if interventions.keeps_waiting(event)]
        self.changes, self._b, self.step = {"event": waiting or None}, None, step

    def controls(self) -> dict[str, Control]:
        traits = self._traits()
        in_groups = groups.controls(self.current.keys, traits)
        return SOCIETY_CONTROLS | traits | {control.key: control for control in in_groups}

    def _traits(self) -> dict[str, Control]:
        """The controls for what a group or an agent can have of her own."""
        built_in = {key: control for key, control in SOCIETY_CONTROLS.items() if key in AGENT_TRAITS}
        parameters = parameter_controls(self.current.scenario.agent_classes)
        return built_in | {"agent_class": class_control(self.classes)} | parameters

    def sketch(self) -> Sketch:
        run = self.current
        return Sketch(Scene(run, 0, self._scale([run], 0), places=self._places_in(run)), self._traits())

    def draw(self, edit: str, arguments: Sequence[Any]) -> None:
        sketch = self.sketch()
        sketch.edit(edit, arguments)
        if edit != "move" or "agent" not in self.current.keys:
            try:
                self.revise(without_idle_parameters(sketch.keys))
            except InputError as error:
                raise InputError(sketch.in_words(error)) from None
        self.places = self._places_in(self.run) | self._places_in(self.run_b) | sketch.places

    def _places_in(self, run: SocietyRun) -> Places:
        return {name: self.places[name] for name in self.places.keys() & run.names if "agent" in run.keys}

    def _scale(self, runs: list[SocietyRun], step: int) -> Scale:
        return Scale.fitting(runs, step, self.log, ("not-p", "p"), "agent")

    def apply(self, control: Control, text: str) -> None:
        if control.key in LUCK:
            self.load(edited(self.keys, control, text))
        else:
            self.revise(edited(self.current.keys, control, text))

    def shown(self, control: Control) -> dict[str, Any]:
        run = self.current
        text, (note, shut) = text_of(run, control.key), caveat(run.keys, run.scenario, control.key)
        return control.shown(text) | {"note": note, "shut": shut}

    def sweepable(self) -> dict[str, Control]:
        return sweeps.sweepable(self.current, self.controls())

    def question(self, view: str) -> Question:
        measure, side = self.choices[view], "B: " * self.on_b
        if view == "typical":
            return Question(self.current, measure, side)
        if view == "paired":
            return PairedQuestion(self.run, measure, "", self.run_b)
        return self.sweep_question()

    def sweep_question(self) -> SweepQuestion:
        controls = self.sweepable()
        key, text = self.sweep if self.sweep and self.sweep[0] in controls else ("communication_trust", "")
        control = controls[key]
        values = text or (control.sweep.values if control.sweep else "")
        return SweepQuestion(self.current, self.choices["sweep"], "B: " * self.on_b, control, values)

    def panel(self, view: str) -> dict[str, Any]:
        run, sweep = self.current, self.sweep_question()
        two_sides = self.on_b or view in _TWO_SIDED
        pattern = sweep.control.sweep.pattern if sweep.control.sweep else "x"
        return {
            "side": "b" if self.on_b else "a",
            "headings": headings(self.run, self.run_b) if two_sides else None,
            "sketch": self.sketch().shown() if view == "draw" else None,
            "has_names": "agent" in run.keys,
            "groups": run.group_names[:-1],
            "group_presets": list(groups.PRESETS),
            "events": [(event.step, interventions.in_words(event)) for event in run.scenario.event],
            "menus": {
                menu: {"options": list(MENUS[menu].items()), "value": self.choices[menu]} for menu in MENUS
            },
            "sweep": {
                "key": sweep.control.key,
                "keys": [(key, control.sweep_label) for key, control in self.sweepable().items()],
                "values": sweep.text,
                "pattern": "Values" if pattern == "x" else f"Values of x in {pattern}",
            },
        }

    @property
    def luck(self) -> str:
        run = self.current
        truth = f", p is {'true' if run.model.truth else 'false'}"
        return super().luck + truth * (run.scenario.base_rate < 1)

    def faults(self, view: str) -> list[str]:
        faults = [self.run.fault]
        if self.on_b or view in _TWO_SIDED:
            aside = "One of B's changes is set aside until it fits A again"
            faults += [self.run_b.fault, *(f"{aside}: {fault}" for fault in self.misfits.values())]
        return [*filter(None, dict.fromkeys(faults))]

    def length(self, view: str) -> int:
        return max(self.run.length, self.run_b.length) if view == "compare" else self.current.length

    def charts(self, view: str, step: int) -> Charts:
        if view in BATCH_VIEWS:
            return self.experiments.charts(self.question(view))
        if view == "draw":
            return {}
        sides = (
            {"A": self.run, "B": self.run_b}
            if view == "compare"
            else {"B" if self.on_b else "": self.current}
        )
        scale = self._scale(list(sides.values()), step)
        charts: Charts = {}
        for side, run in sides.items():
            selected = self.selected if (self.selected or 0) < len(run.names) else None
            scene = Scene(run, run.play_to(step), scale, selected, side, places=self._places_in(run))
            drawers = _drawers(scene, self.choices["measure"])
            if view == "compare":
                charts |= {
                    f"{name}-{side.lower()}": drawers[name] for name in (self.choices["chart"], "measures")
                }
            else:
                few = len(run.names) + run.scenario.most_links <= _FEW_SOURCES
                last = ["measures", "lines", "trust"] if few else ["matrix", "lines", "measures"]
                charts = {name: drawers[name] for name in ("histogram", "network", *last)}
        return charts

    def story(self, agent: int, page: int) -> dict[str, Any]:
        return inquirer_story(self.current, agent, self.current.play_to(self.step), page)

    def files(self, view: str) -> Files:
        side = ", side " + "AB"[self.on_b] if self.on_b or view in _TWO_SIDED else ""
        files: Files = {
            "scenario.toml": (
                f"The scenario{' and its sweep' * (view == 'sweep')}{side}",
                partial(self._toml, view),
            ),
            **super().files(view),
            "agents.csv": ("Agents at this step", partial(self._export, export.agents_csv)),
            "links.csv": ("Links at this step", partial(self._export, export.links_csv)),
            "society.graphml": ("Network at this step", partial(self._export, export.graphml)),
        }
        for asked in BATCH_VIEWS:
            if asked != "paired" or self._b:
                files |= self.experiments.files(self.question(asked))
        return files

    def slides(self, view: str) -> str:
        if view in _TWO_SIDED:
            return self._slides_of("compare", headings(self.run, self.run_b))
        return self._slides_of("society")

    def _toml(self, view: str) -> str:
        if view == "sweep":
            sweep = self.sweep_question()
            return to_toml(sweep.keys() | {"trials": affordable_trials(sweep.experiment())})
        keys = self.current.keys
        return to_toml(keys if keys["trial"] else without(keys, "trial"))

    def _export(self, write: Callable[[Society], str]) -> str:
        return write(self.current.society_at(self.step))


def _drawers(scene: Scene, measure: str) -> Charts:
    return {
        "histogram": partial(credences.histogram, scene=scene),
        "lines": partial(credences.lines, scene=scene),
        "measures": partial(credences.measures, scene=scene, measure=measure),
        "network": partial(trust.network, scene=scene),
        "matrix": partial(trust.matrix, scene=scene),
        "trust": partial(trust.over_time, scene=scene),
    }
