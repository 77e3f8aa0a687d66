"""Whole trials, from the drawing of the society to its measures."""

from lagado.engine.compiler.kernels import call, inlined, long_kernel
from lagado.engine.drawing.luck import draw_uses
from lagado.engine.drawing.population import draw_society
from lagado.engine.playing.steps import order_turns
from lagado.engine.state import State

ONLY_THE_START = -1  # in place of a row of `outcomes`


@long_kernel
def play_trials(state: State, seed: int, first: int, count: int, every_step: bool) -> None:
    """Each fills a row of `outcomes`, or a row for each step."""
    steps = state.plan.steps
    for done in range(count):
        first_row = done * (steps + 1 if every_step else 1)
        state.trial = first + done
        draw_society(state, seed, state.trial)
        for step in range(steps + 1):
            state.step = step
            if step == 1 and state.shortcut:
                call(state.shortcut, state)
                if state.step == steps:
                    call(state.measure, state, first_row)
                    break
                draw_society(state, seed, state.trial)
                state.step = step
            if step:
                _play_phases(state)
            elif state.set_up:
                call(state.set_up, state)
            if state.note_beliefs:
                call(state.note_beliefs, state)
            if every_step or step == steps:
                call(state.measure, state, first_row + step * every_step)
            elif step == 0:
                call(state.measure, state, ONLY_THE_START)


@inlined
def _play_phases(state: State) -> None:
    draw_uses(state)
    for i in range(len(state.phases)):
        if state.phases[i]:
            call(state.phases[i], state)
        else:
            order_turns(state)
            if state.ask_every_link:
                call(state.ask_every_link, None, state)
            call(state.play, None, state, state.agent_count)
            if state.ask_every_link and state.plan.random_order:
                call(state.ask_every_link, None, state)
