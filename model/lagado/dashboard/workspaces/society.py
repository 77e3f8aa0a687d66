"""The society's settings: a run, a second one to compare with it, and batches of trials."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lagado.dashboard.batches import Batches
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.forms import interventions, sweeps, uploads
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.editing import caveat, edited, text_of
from lagado.dashboard.forms.society_controls import controls_of
from lagado.dashboard.forms.wording import in_page_words
from lagado.dashboard.keys import Keys, without
from lagado.dashboard.lessons import SOCIETY_LESSONS
from lagado.dashboard.permalinks import Places, Setup
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.workspaces import differences
from lagado.dashboard.workspaces.differences import LUCK
from lagado.dashboard.workspaces.missing import KEPT, Held, nearest_run
from lagado.dashboard.workspaces.sides import side_b
from lagado.dashboard.workspaces.story import inquirer_story
from lagado.dashboard.workspaces.workspace import OPENING_SEED, Remarks, Workspace
from lagado.errors import InputError
from lagado.scenario import make_scenario
from lagado.scenario.events import Event
from lagado.scenario.files.tables.columns import UnclearColumns
from lagado.seeds import fresh_seed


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
        self.run, self.held = nearest_run({"seed": fresh_seed()} | keys, classes)
        self.changes: Keys = {"trust_update": "fixed"}
        self.on_b = False
        self.choices: dict[str, str] = {}
        self.places: Places = {}
        self.sweep: tuple[str, str] | None = None  # the key, and its values as typed
        self.batches = Batches()
        self.table: uploads.Upload | None = None  # the latest, whose columns can still be picked
        self.shows_table = False
        self._b: tuple[SocietyRun, dict[str, str]] | None = None  # with its misfits, once it is asked for
        self._other_remarks: Remarks = {}  # on the side that is not shown

    def load(self, keys: Keys) -> None:
        if keys.get("seed") is None:
            keys = keys | {"seed": self.keys["seed"]}
        run = SocietyRun(keys, self.classes)
        if without(run.keys, "trial") != without(self.keys, "trial"):
            self.batches.cancel()
        self.run, self._b, self.step, self.remarks = run, None, 0, self.refusals
        self.held = None

    def revise(self, keys: Keys) -> None:
        """Load these keys on the side that is shown."""
        if not self.on_b:
            old = self.keys
            self.load(keys)
            self.changes = differences.following(self.changes, old, self.keys)
            return
        before, run = self.run_b, SocietyRun(keys | {key: self.keys[key] for key in LUCK}, self.classes)
        set_aside = {
            key: self.changes[key] for key in self.misfits if run.keys.get(key) == before.keys.get(key)
        }
        self.changes = differences.between(self.keys, run.keys) | set_aside
        self._b = None if set_aside else (run, {})
        self.step, self.remarks = 0, self.refusals
        self.batches.cancel()

    def load_both(self, a: Keys, b: Keys) -> None:
        self.load(a)
        self.changes = differences.between(self.keys, b)

    def completed(self, keys: Keys) -> Keys:
        return make_scenario(keys).to_keys()

    def setup(self) -> Setup:
        return Setup.model_construct(
            keys=self.held.keys if self.held else self.keys,
            lesson=self.lesson and self.lesson.name,
            log=self.log,
            changes=self.changes,
            on_b=self.on_b,
            sweep=self.sweep,
            choices=dict(self.choices),
            places=self.places,
        )

    def resume(self, setup: Setup) -> None:
        super().resume(setup)
        self.changes, self.on_b, self.sweep = without(setup.changes, *LUCK), setup.on_b, setup.sweep
        self.choices, self.places, self._other_remarks = dict(setup.choices), setup.places, {}
        if any(isinstance(value, list) for value in self.changes.values()) and not self.misfits:
            self.changes = differences.between(self.keys, self.run_b.keys)  # Lessons give whole tables.

    def recover(self, setup: Setup) -> None:
        """Resume what this tab had, though the server may have been restarted with other classes."""
        try:
            self.resume(setup)
        except InputError as error:
            held: Held | None
            run, held = self.run, Held(setup.keys, f"This tab's settings cannot be run here: {error} {KEPT}")
            with suppress(InputError):
                run, held = nearest_run(setup.keys, self.classes)
            self.resume(setup.model_copy(update={"keys": run.keys}))
            self.held = held

    def restore_defaults(self) -> None:
        self.revise({"seed": OPENING_SEED})
        self.remarks = {}
        if not self.on_b:
            self.lesson = None

    def upload(self, upload: uploads.Upload) -> list[str]:
        self.table = upload if upload.sheets else None
        self.shows_table = bool(upload.columns)  # If the columns that were picked are refused, it stays open.
        try:
            notes = self._take_up(upload)
        except UnclearColumns as error:
            self.shows_table = True
            what = "sheet" if upload.is_agent_table else "columns"
            raise InputError(f"{error.cause} Pick its {what} below." if self.table else error.cause) from None
        self.shows_table = False
        return notes

    def _take_up(self, upload: uploads.Upload) -> list[str]:
        keys, sweep, notes = uploads.with_file(self.current.keys, upload, self.classes)
        try:
            self.revise(keys)
        except InputError as error:
            if upload.name.endswith(".toml"):  # It is at fault in its own words.
                raise
            raise InputError(self.reworded(error)) from None
        if upload.is_agent_table:
            return notes
        notes = notes or [*self.current.scenario.notes]
        luck = {"trial": 0} | {key: keys[key] for key in LUCK if key in keys}
        if self.on_b and not luck.items() <= self.keys.items():
            self.load(self.keys | luck)
            notes.append("The sides share their luck, so A now has its seed and trial too.")
        self.lesson, self.selected, self.remarks, self.places = None, None, {}, {}
        self.sweep = sweep or self.sweep
        return notes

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

    def controls(self) -> dict[str, Control]:
        return controls_of(self.current)

    def reworded(self, error: InputError, typed_in: str = "", events: Sequence[Event] | None = None) -> str:
        """`events` are those that the error counts, if they are not the run's."""
        listed = self.current.scenario.event if events is None else events
        return in_page_words(error, self.controls(), typed_in, [*map(interventions.in_words, listed)])

    def scenes(self, runs: dict[str, SocietyRun], step: int) -> list[Scene]:
        """Of these runs, by their sides, on one scale."""
        scale = Scale.fitting([*runs.values()], step, self.log, ("not-p", "p"), "agent")
        return [
            Scene(
                run,
                run.play_to(step),
                scale,
                self.selected_in(run),
                side,
                places=self._places_in(run),
                event_labels=interventions.labels_by_step(run),
            )
            for side, run in runs.items()
        ]

    def place(self, places: Places) -> None:
        self.places = self._places_in(self.run) | self._places_in(self.run_b) | places

    def _places_in(self, run: SocietyRun) -> Places:
        return {name: self.places[name] for name in self.places.keys() & run.names if "agent" in run.keys}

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

    @property
    def luck(self) -> str:
        run = self.current
        if run.scenario.base_rate == 1 and not any(event.new_question for event in run.scenario.event):
            return super().luck
        truths = run.series("truth", run.play_to(max(self.step, 0)))
        return f"{super().luck}, p is {'true' if truths[-1] else 'false'}"

    def story(self, agent: int, step: int) -> dict[str, Any]:
        return inquirer_story(self.current, agent, step, self.page)
