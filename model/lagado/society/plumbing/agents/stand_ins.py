"""The engine's loops stand in for an agent's, for as long as they would do just what hers say."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from lagado.arrays import Array
from lagado.engine.playing import steps
from lagado.engine.standard import STAND_INS, is_standard
from lagado.errors import InputError
from lagado.society.plumbing.agents.member import STEP_TOGETHER, Member

Loop = TypeVar("Loop", bound=Callable[..., Any])


def _say_on_her_links(agent: Member) -> Array:
    state, rows = agent._state, agent.model.wiring.outgoing[agent.number]
    state.rows[: len(rows)] = rows
    steps.statements_on.using(agent.model.methods)(state, agent.number, len(rows))
    return state.row_values[: len(rows)].copy()


def _running(kernel: Any) -> Callable[[Member], None]:
    return lambda agent: agent.model.methods.entry_points[kernel](None, agent._state.address, agent.number)


# For each loop, the engine's copy, and all that it calls. `factor` and `learn` are those of the trust rules.
_WEIGHING, _LEARNING = {"factor", "weigh"}, {"learn", "likelihood"}
_COPIES: dict[str, tuple[Callable[[Member], Any], set[str]]] = {
    "speak": (_say_on_her_links, {"say"}),
    "update_credence": (_running(steps.weigh_reports), _WEIGHING),
    "update_trust": (_running(steps.learn_from_reports), _LEARNING),
    "update": (
        _running(steps.update_agent),
        {"update_credence", "update_trust", "message_counts", "reflect", *_WEIGHING, *_LEARNING},
    ),
}


def sped_up(loop: Loop) -> Loop:
    """Run the engine's copy of a loop, unless that has been edited, or calls a method of her own."""
    if not is_standard(loop):
        return loop
    copy, called = _COPIES[loop.__name__]

    @wraps(loop)
    def either(agent: Member) -> Any:
        if not agent.model.in_step and loop.__name__ != "speak":  # She would count her last reports again.
            raise InputError(STEP_TOGETHER)
        return copy(agent) if called.isdisjoint(agent._own_methods) else loop(agent)

    STAND_INS[either] = loop
    return cast(Loop, either)
