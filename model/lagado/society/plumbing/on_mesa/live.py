"""How a Society is set up, and how edits before its first step become part of that."""

from typing import Any, Self

from lagado.engine import plan
from lagado.engine.blueprint import Blueprint, require_memory
from lagado.engine.drawing.population import draw_society
from lagado.engine.standard import is_standard
from lagado.errors import InputError
from lagado.memory import garbage_collector_paused
from lagado.mesa_base import FiniteModel
from lagado.scenario import Scenario, for_trial, load_scenario
from lagado.scenario.checking.batch_run import runs_of_calling_batch
from lagado.scenario.loading import FilePath
from lagado.society.events import apply_events
from lagado.society.plumbing.editing.by_hand import EditableSociety
from lagado.society.plumbing.editing.editor import Editor
from lagado.society.plumbing.editing.scheduled import finish_events, reserve_for_events
from lagado.society.plumbing.measuring.rows import make_room_for_measures, measure_in_python, measures_compile
from lagado.society.plumbing.methods import (
    OwnMethods,
    built_in_methods,
    checked_classes,
    refuse_idle_likelihood,
)
from lagado.society.plumbing.on_mesa.collector import Collector
from lagado.society.plumbing.on_mesa.display import described
from lagado.society.plumbing.reading.tables import Snapshot

_BYTES_AN_AGENT = 1500  # the measured size of Mesa's objects


class LiveSociety(EditableSociety):
    def __init__(
        self,
        file: FilePath | Scenario | None = None,
        *,
        rng: Any = None,
        trial: int | None = None,
        record_credences: bool = False,
        record_trust: bool = False,
        **kwargs: Any,  # SolaraViz needs this name.
    ) -> None:
        self.settings = settings = load_scenario(file, **kwargs)
        FiniteModel.__init__(self, settings.steps, rng, settings.seed, trial, settings.trial)
        blueprint = Blueprint(scenario := for_trial(settings, self.seed, self.trial))
        classes = checked_classes(blueprint, type(self))
        if is_standard(type(self).step) and runs_of_calling_batch() is not None:
            refuse_idle_likelihood(blueprint)
        require_memory(blueprint.memory + _BYTES_AN_AGENT * scenario.most_agents)
        state = blueprint.new_state(on_mesa=True)
        make_room_for_measures(state, settings, rows=1)
        draw_society(state, self.seed, self.trial)
        if scenario.event:
            apply_events(state)

        Snapshot.__init__(self, state, blueprint)
        self.editor = Editor(self)
        self.methods, self.own_methods = built_in_methods(blueprint, may_change=True), OwnMethods()
        self.datacollector = Collector(settings.group_names, record_credences, record_trust)
        with garbage_collector_paused():
            self._start_mirroring()
            hers = state.traits[: state.agent_count, plan.AGENT_CLASS].tolist()
            for agent in self.admit([classes[index] for index in hers]):
                agent.__init__(self, agent.number)
        finish_events(self)
        self.collect()

    def __repr__(self) -> str:
        return described(self) if hasattr(self, "_collector") else super().__repr__()

    @classmethod
    def from_file(cls, path: FilePath, **keys: Any) -> Self:
        """Keywords override the file."""
        return cls(path, **keys)

    @property
    def _latest_step(self) -> int:
        return self.state.step

    def note_edit(self) -> None:
        """One before step 1 is part of the start, whose rows are then collected again."""
        if self.state.step == 0:
            self._collector.collect.overdue = self

    def measure_row(self) -> list[float]:
        return super().measure_row() if measures_compile() else measure_in_python(self)

    def begin_step(self) -> None:
        """Here, and not as Mesa counts the step, since a subclass may edit in between."""
        if (step := self.state.step + 1) != self.steps:
            raise InputError(
                f"step {min(step, self.steps)} was interrupted, or did not call Society.step exactly once. "
                f"Make a new Society: with rng={self.seed} and trial={self.trial} it has the same luck."
            )
        reserve_for_events(self, step)
        if step == 1:
            self._collector.collect.catch_up()
            self.measure_row()  # It keeps what the `_change` measures start from, whatever the collector is.
        self.state.step = step
