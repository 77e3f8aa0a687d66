"""One scenario's trials: all that an experiment asks of the model."""

import sys
import threading
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any
from uuid import UUID, uuid4
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle
import numpy as np

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.blueprint import Blueprint
from lagado.engine.compiler.freezing import is_users
from lagado.engine.compiler.kernels import Kernel
from lagado.engine.compiler.methods import Methods
from lagado.engine.playing.powers import table_powers
from lagado.engine.playing.questions import reveal_to
from lagado.engine.playing.shortcut import allow_shortcut, shortcut_bytes
from lagado.engine.playing.steps import ask_every_link, play_step, play_step_with_memory
from lagado.engine.playing.trajectories import note_beliefs
from lagado.engine.playing.trials import play_trials
from lagado.engine.standard import is_standard
from lagado.engine.state import State
from lagado.errors import InputError
from lagado.scenario import Scenario, for_trial
from lagado.scenario.classes import BUILT_IN_CLASSES
from lagado.scenario.keys import TRUST_UPDATES
from lagado.scenario.networks.recipes import DrawnNetwork
from lagado.society import model, questions
from lagado.society.events import apply_events
from lagado.society.evidence import note_evidence, require_evidence
from lagado.society.following import unfollow
from lagado.society.measures import MEASURES
from lagado.society.model import Society, inquire_speak_and_update
from lagado.society.plumbing import methods
from lagado.society.plumbing.measuring.rows import (
    are_standard,
    make_room_for_measures,
    measure,
    measures_compile,
)
from lagado.society.plumbing.reading.tables import Snapshot
from lagado.society.plumbing.reading.trajectories import Trajectories

GAVE_UP = "compiled code met a number that only Python can be sure of, such as a huge whole one or NaN"
IN_PYTHON: "WeakKeyDictionary[type, str]" = WeakKeyDictionary()  # the classes that failed a check, and how
_PREPARING = threading.RLock()
_SENT: "WeakValueDictionary[UUID, Trials]" = WeakValueDictionary()


def _received(token: UUID, fields: bytes) -> "Trials":
    """A worker in the sender's process gets the original. Unpickling a class there would overwrite it."""
    if (trials := _SENT.get(token)) is None:
        trials = Trials.__new__(Trials)
        vars(trials).update(cloudpickle.loads(fields))
    return trials


def _edits(rules: set[int]) -> Iterator[str]:
    """The parts of a step that the engine has no copy of, apart from the agents' methods."""
    yield from map(".".join, methods.edited_rules(TRUST_UPDATES[rule] for rule in rules))
    if not is_standard(questions.reveal):
        yield "reveal"
    if not measures_compile():
        yield "measures.py"
    for name, member in vars(Society).items():
        if (callable(member) or isinstance(member, property)) and not is_standard(member):
            yield f"Society.{name}"
    for phase in model.PHASES:
        if not (isinstance(phase, Kernel) or (phase is inquire_speak_and_update and is_standard(phase))):
            yield phase.__name__


@cache
def _say_that_some_run_in_python(*classes: type) -> None:
    names = " and ".join(cls.__name__ for cls in classes)
    print(f"Some trials of {names} run in Python, since {GAVE_UP}.", file=sys.stderr)


class Trials:
    """Can be pickled. Making one refuses a scenario that cannot fit in memory."""

    def __init__(self, scenario: Scenario) -> None:
        assert scenario.seed is not None
        self._scenario, self._seed, self._blueprint = scenario, scenario.seed, Blueprint(scenario)
        self._token = uuid4()
        self._classes = methods.checked_classes(self._blueprint)
        methods.refuse_idle_likelihood(self._blueprint)
        self._shortcut_bytes = shortcut_bytes(self._blueprint.plan)
        self.memory: int = self._blueprint.memory + self._shortcut_bytes  # for one trial
        own = {cls for cls in self._classes if is_users(cls)}
        self.patches = methods.patches()  # Other processes would run without them.
        self.own_classes: dict[str, type] = {
            cls.__name__: cls for cls in self._classes if cls in own or self.patches
        }
        if len({cls.__name__ for cls in own}.difference(BUILT_IN_CLASSES)) < len(own):
            raise InputError("agent_class: two classes have one name. Give each its own __name__.")

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's class goes by value. A worker that imported it would miss any change made since."""
        for base in {base for cls in self.own_classes.values() for base in cls.__mro__}:
            if is_users(base) and base.__module__ in sys.modules.keys() - {"builtins"}:
                cloudpickle.register_pickle_by_value(sys.modules[base.__module__])
        _SENT[self._token] = self
        fields = {name: value for name, value in vars(self).items() if name != "_methods" or not value[0]}
        return _received, (self._token, cloudpickle.dumps(fields))

    @cached_property
    def _methods(self) -> tuple[Methods | None, list[str]]:
        """None if the agents must run in Python, and a line for each reason."""
        blueprint = self._blueprint
        rules = blueprint.traits_in_use(plan.TRUST_UPDATE)
        reasons = [line for cls in self._classes for line in methods.python_overrides(cls)]
        reasons += [f"{name} runs in Python, since it has been edited." for name in _edits(rules)]
        reasons += [
            f"{cls.__name__} runs in Python, since {IN_PYTHON[cls]}."
            for cls in self._classes
            if cls in IN_PYTHON
        ]
        if reasons:
            return None, reasons
        if not self.with_own_equations:
            return methods.built_in_methods(blueprint, may_change=False), []
        with _PREPARING:
            compiled, reasons = methods.own_methods(self._classes, blueprint)
            if not np.array_equal(blueprint.plan.kinds, kinds := np.arange(len(self._classes))):
                blueprint.plan.kinds = kinds  # only once, as other threads may already be reading it
        return None if reasons else compiled, reasons

    @property
    def with_own_equations(self) -> list[type]:
        return [cls for cls in self._classes if methods.own_equations(cls)]

    @property
    def compiled_own_methods(self) -> Methods | None:
        """With a kind for each class. None if no class has equations of its own, or if any needs Python."""
        return self._methods[0] if self.with_own_equations else None

    @property
    def in_python(self) -> bool:
        """Whether it holds the GIL, and so needs processes."""
        return self._methods[0] is None or isinstance(self._scenario.network, DrawnNetwork)

    def prepare(self) -> list[str]:
        """Compile. Return a line for each method that forces Python, saying why."""
        if self._methods[0]:
            self._play(self._new_state(1, every_step=False, exact=False), range(0), every_step=False)
        return self._methods[1]

    def measures(self, trials: range, every_step: bool) -> Array:
        """By trial, step (all, or the last), group (everyone first) and measure."""
        if self.in_python:
            rows = [measures for measures, _ in self.finals(trials, every_step)]
            return self._shaped(np.array(rows), len(trials), every_step)
        pieces = []
        while trials:
            pieces.append(done := self.compiled_measures(trials, every_step))
            if trials := trials[len(done) :]:
                pieces.append(self._after_giving_up(trials[0], every_step)[0][np.newaxis])
                trials = trials[1:]
        return np.concatenate(pieces)

    def compiled_measures(self, trials: range, every_step: bool) -> Array:
        """Up to the first trial in which compiled code gives up."""
        state = self._new_state(len(trials), every_step, exact=False)
        done = self._play(state, trials, every_step)
        return self._shaped(state.outcomes[:-1], len(trials), every_step)[:done]

    def finals(
        self, trials: range, every_step: bool, traced: bool = False
    ) -> Iterator[tuple[Array, Snapshot]]:
        """Each trial's measures, and its exact final state, which lasts until the next is asked for."""
        if self._methods[0] is None:
            yield from (self.on_mesa(trial, every_step, traced) for trial in trials)
        elif isinstance(self._scenario.network, DrawnNetwork):
            for trial in trials:
                drawn = Trials(for_trial(self._scenario, self._seed, trial))
                yield from drawn.finals(range(trial, trial + 1), every_step, traced)
        else:
            state = self._exact_state(every_step, traced)
            for trial in trials:
                if self._play(state, range(trial, trial + 1), every_step):
                    measures = self._shaped(state.outcomes[:-1].copy(), 1, every_step)[0]
                    final = Snapshot(state, self._blueprint)
                    if traced:
                        final.trajectories = Trajectories.as_noted(state.trajectories, final.all_names)
                    yield measures, final
                else:
                    yield self._after_giving_up(trial, every_step, traced)
                    state = self._exact_state(every_step, traced)

    def _exact_state(self, every_step: bool, traced: bool) -> State:
        state = self._new_state(1, every_step, exact=True)
        if traced:
            state.note_beliefs = note_beliefs
            state.grow("trajectories", self._scenario.steps + 1, 2 * self._scenario.most_agents)
        return state

    def _shaped(self, rows: Array, trials: int, every_step: bool) -> Array:
        steps = self._scenario.steps + 1 if every_step else 1
        return rows.reshape(trials, steps, 1 + len(self._scenario.group_names), len(MEASURES))

    def on_mesa(self, trial: int, every_step: bool, traced: bool = False) -> tuple[Array, Society]:
        society = Society(self._scenario, trial=trial)
        if traced:
            society.trajectories = Trajectories.by_playing(society)
        society.run_model()
        rows = np.array(list(society.datacollector.model_vars.values())).T
        return self._shaped(rows if every_step else rows[-1:], 1, every_step)[0], society

    def _after_giving_up(self, trial: int, every_step: bool, traced: bool = False) -> tuple[Array, Society]:
        """Python either raises the error, with a message and a traceback, or knows the answer."""
        played = self.on_mesa(trial, every_step, traced)
        _say_that_some_run_in_python(*self.with_own_equations)
        return played

    def _new_state(self, trials: int, every_step: bool, exact: bool) -> State:
        """Unless it is `exact`, only the measures that are asked for will be right."""
        scenario, compiled = self._scenario, self._methods[0]
        state = self._blueprint.new_state(remembers=self._remembers)
        assert compiled
        phases = self._phases()
        state.phases = [phase.address if isinstance(phase, Kernel) else 0 for phase in phases]
        state.set_up = apply_events if scenario.event else None
        state.play = (play_step_with_memory if state.remembers else play_step).using(compiled)
        state.measure = measure
        if any("say" in methods.own_equations(cls) for cls in self._classes):
            state.ask_every_link = ask_every_link.using(compiled)
        state.weighs_first = any("weigh" in methods.own_equations(cls) for cls in self._classes)
        if state.has_questions:
            table_powers(state)
            state.reveal, state.new_question = reveal_to.using(compiled), questions.new_question
            state.has_own_likelihood = self._has_own("likelihood")
        # Only for the standard step and measures is it known what may be left undone.
        is_plain = compiled.built_in and not state.remembers and phases == [inquire_speak_and_update]
        is_plain = is_plain and are_standard()
        state.keeps_last_spoke = require_evidence in phases
        state.keeps_tallies = state.keeps_last_spoke or self._has_own("reflect")
        state.mix_from = scenario.steps if is_plain and not every_step else 0
        state.keeps_counts = exact or state.plan.rescales or not are_standard()
        if is_plain and not (exact or every_step) and self._shortcut_bytes:
            allow_shortcut(state)
        rows = trials * (scenario.steps + 1 if every_step else 1) + 1  # The last is for a Snapshot.
        make_room_for_measures(state, scenario, rows)
        return state

    @cached_property
    def _remembers(self) -> bool:
        return any(map(methods.needs_memory, self._classes))

    def _has_own(self, name: str) -> bool:
        return any(
            methods.overrides(cls, name) or name in methods.own_equations(cls) for cls in self._classes
        )

    def _phases(self) -> list[Any]:
        """Those of a step, without any that this scenario leaves idle, if they are the standard ones."""
        blueprint, events = self._blueprint, self._scenario.event
        needs_evidence = blueprint.traits_in_use(plan.NEW_EVIDENCE) != {0}
        column = blueprint.roster and blueprint.roster.agent_columns.get("unfollow_below")
        bars = [*self._scenario.values_of("unfollow_below"), *(column.values if column else ())]
        bars += self._scenario.later_values("unfollow_below")
        unfollows = any(bar.bounds[1] > 0 for bar in bars)
        needed: dict[Any, object] = {apply_events: events, unfollow: unfollows}
        needed |= dict.fromkeys((require_evidence, note_evidence), needs_evidence)
        is_edited = not all(map(is_standard, model.PHASES))
        return [phase for phase in model.PHASES if is_edited or needed.get(phase, True)]

    def _play(self, state: State, trials: range, every_step: bool) -> int:
        """Return how many were played before compiled code gave up."""
        try:
            play_trials(state, self._seed, trials.start, len(trials), every_step)
        except (ArithmeticError, TypeError, ValueError):
            if not self.with_own_equations:
                raise
            return state.trial - trials.start
        return len(trials)
