"""Draw the society of one trial."""

import numpy as np

from lagado.rules import chance
from lagado.rules import plan as trait
from lagado.rules.casting import agent_traits, assign_groups, source_programs
from lagado.rules.chance import TRAIT
from lagado.rules.compiling import builder, compiled, helper, written_out
from lagado.rules.credence import settle, start_from
from lagado.rules.draws import draw_values, run_program
from lagado.rules.layout import empty_state, source_ends
from lagado.rules.networks import draw_links
from lagado.rules.plan import CHANCES, THRESHOLDS, TRUSTS, Library, Plan
from lagado.rules.priors import draw_priors
from lagado.rules.speech import reach_of
from lagado.rules.state import AGENT, Array, State


@compiled
def draw_society(plan: Plan, seed: int, trial: int, room: Array) -> tuple[State, Array]:
    """Return the state at step 0, and the program of each source's trust prior.

    Its large arrays go in `room`, as far as they fit. NumPy gets that in huge pages, which numba does not.
    """
    key, library = chance.trial_key(seed, trial), plan.library
    span, luck = plan.most_agents - plan.least_agents, chance.uniform(key, chance.position(chance.SIZE, 0))
    count = plan.least_agents + int(luck * span + 0.5 if plan.rounded_size else luck * (span + 1))
    agents, agent_keys, registers = np.empty(count, AGENT), np.empty(count, np.uint64), _registers(library)
    for number in range(count):
        agent_keys[number] = chance.source_key(key, number, number)
    assign_groups(plan.groups, plan.own_groups, key, agents)
    traits = agent_traits(plan.group_traits, plan.agent_traits, agents)
    links = draw_links(plan.network, library, key, agent_keys, registers)
    speakers, listeners = source_ends(count, links)
    programs = source_programs(plan, traits, speakers[: count + len(links)], listeners)
    state = empty_state(library, programs[TRUSTS], agents, speakers, listeners, plan.rescale_every > 0, room)
    for number in range(len(state.keys)):
        state.keys[number] = chance.source_key(key, speakers[number], listeners[number])
    _draw_beliefs(library, traits[trait.STARTING_BELIEF], state, registers)
    # An inquiry and a link have keys of their own, so one kind of draw serves both.
    draw_values(
        library, programs[CHANCES], TRAIT + trait.COMMUNICATION_CHANCE, state.keys, registers, state.chances
    )
    draw_values(
        library, programs[THRESHOLDS], TRAIT + trait.THRESHOLD, state.keys, registers, state.thresholds
    )
    _set_reaches(plan.class_sides, state)
    draw_priors(library, programs[TRUSTS], state, registers)
    return state, programs[TRUSTS]


@compiled
def redraw_parameters(library: Library, program: int, keys: Array) -> Array:
    """The registers of one source's trust prior, as `draw_society` filled them."""
    registers = _registers(library)
    run_program(library, program, chance.PRIOR, keys, registers)
    return registers


@builder
def _registers(library: Library) -> Array:
    return np.empty((library.registers + library.spare_registers, library.register_length))


@written_out
def _draw_beliefs(library: Library, programs: Array, state: State, registers: Array) -> None:
    beliefs = state.stances  # borrowed until `settle` fills it
    draw_values(library, programs, TRAIT + trait.STARTING_BELIEF, state.keys, registers, beliefs)
    for number in range(len(beliefs)):
        start_from(state.agents[number], beliefs[number])
    settle(state.agents, state.stances, state.speakers[: len(beliefs)])


@helper
def _set_reaches(class_sides: Array, state: State) -> None:
    inquiries = len(state.agents)
    thresholds, reaches, speakers = (
        state.thresholds[inquiries:],
        state.reaches[inquiries:],
        state.speakers[inquiries:],
    )
    usual_side = class_sides[0]
    for link in range(len(thresholds)):
        reaches[link] = reach_of(thresholds[link], usual_side)
    for link in range(len(thresholds) if len(class_sides) > 1 else 0):
        reaches[link] = reach_of(thresholds[link], class_sides[state.agents[speakers[link]].agent_class])
