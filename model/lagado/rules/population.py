"""Draw the society of one trial."""

import numpy as np

from lagado.rules import chance
from lagado.rules import plan as trait
from lagado.rules.chance import TRAIT, Key
from lagado.rules.compiling import builder, compiled, helper
from lagado.rules.credence import start_from
from lagado.rules.draws import draw_values, run_program
from lagado.rules.lanes import LANES
from lagado.rules.networks import draw_links, round_half_up
from lagado.rules.plan import INHERITED, Library, Plan
from lagado.rules.priors import draw_priors
from lagado.rules.speech import set_threshold
from lagado.rules.state import AGENT, JOINT, NEVER, SOURCE, Array, State

# The rows of the table of each source's programs.
_CHANCE, _THRESHOLD, _TRUST = range(3)


@compiled
def draw_society(plan: Plan, seed: int, trial: int) -> tuple[State, Array]:
    """Return the state at step 0, and the program of each source's trust prior."""
    key, library = chance.trial_key(seed, trial), plan.library
    sizes = plan.most_agents - plan.least_agents + 1
    n = plan.least_agents + chance.below(sizes, key, chance.position(chance.SIZE, 0))
    registers = _registers(library)
    agents, agent_keys = np.empty(n, AGENT), np.empty(n, np.uint64)
    for number in range(n):
        agent_keys[number] = chance.source_key(key, number, number)
    _assign_groups(plan, key, agents)
    traits = _agent_traits(plan, agents)
    links = draw_links(plan.network, library, key, agent_keys, registers)

    count = n + len(links)
    sources, keys, programs = (
        np.empty(count, SOURCE),
        np.empty(count, np.uint64),
        np.empty((3, count), np.int32),
    )
    length = _lay_out_sources(plan, traits, links, key, sources, keys, programs)
    debts = np.zeros(length if plan.rescale_every else 0, np.int32)
    state = State(agents, sources, keys, np.empty(count), np.zeros(count, np.int8), _aligned(length), debts)
    _draw_traits(plan, traits, programs, state, registers, np.empty(count))
    return state, programs[_TRUST]


@compiled
def redraw_parameters(library: Library, program: int, keys: Array) -> Array:
    """The registers of one source's trust prior, as `draw_society` filled them."""
    registers = _registers(library)
    run_program(library, program, chance.PRIOR, keys, registers)
    return registers


@builder
def _registers(library: Library) -> Array:
    return np.empty((library.registers + library.spare_registers, library.register_length))


@builder
def _aligned(length: int) -> Array:
    """Starting on a cache line, so that no load of LANES numbers straddles two."""
    room = np.empty(length + LANES)
    skip = -np.int64(room.ctypes.data >> 3) & (LANES - 1)
    return room[skip : skip + length]


@builder
def _assign_groups(plan: Plan, key: Key, agents: Array) -> None:
    """Groups that take the first agents choose first. Shares are rounded on their running total."""
    free, free_count = np.empty(len(agents), np.int64), 0
    for number in range(len(agents)):
        own = plan.own_groups[number] if len(plan.own_groups) else INHERITED
        agents[number].group = len(plan.groups) if own == INHERITED else own
        free[free_count] = number
        free_count += own == INHERITED
    taken, wanted = 0, 0.0
    for at_random in range(2):
        for index in range(len(plan.groups)):
            group = plan.groups[index]
            if group.at_random != at_random:
                continue
            wanted += group.count + group.share * len(agents)
            while taken < min(round_half_up(wanted), free_count):
                pick = taken + at_random * chance.below(
                    free_count - taken, key, chance.position(chance.GROUPS, taken)
                )
                agents[free[pick]].group = index
                free[pick] = free[taken]
                taken += 1


@builder
def _agent_traits(plan: Plan, agents: Array) -> Array:
    """For each trait and agent, her own program or setting, or else her group's."""
    traits = np.empty((plan.group_traits.shape[1], len(agents)), np.int32)
    for number in range(len(agents)):
        agent = agents[number]
        for column in range(len(traits)):
            own = plan.agent_traits[number, column] if len(plan.agent_traits) else INHERITED
            traits[column, number] = plan.group_traits[agent.group, column] if own == INHERITED else own
        agent.trust_update = traits[trait.TRUST_UPDATE, number]
        agent.new_evidence = traits[trait.NEW_EVIDENCE, number]
        agent.agent_class = traits[trait.AGENT_CLASS, number]
        agent.last_evidence = NEVER
    return traits


@helper
def _lay_out_sources(
    plan: Plan, traits: Array, links: Array, key: Key, sources: Array, keys: Array, programs: Array
) -> int:
    """Give each source its ends, key, programs and place among the densities. Return the room needed."""
    n, length = traits.shape[1], 0
    for number in range(len(sources)):
        source = sources[number]
        if number < n:
            source.speaker = source.listener = number
            programs[_CHANCE, number] = traits[trait.INQUIRY_CHANCE, number]
            programs[_TRUST, number] = traits[trait.INQUIRY_TRUST, number]
        else:
            source.speaker, source.listener = links[number - n, 0], links[number - n, 1]
            programs[_CHANCE, number] = traits[trait.COMMUNICATION_CHANCE, source.speaker]
            programs[_THRESHOLD, number] = traits[trait.THRESHOLD, source.speaker]
            programs[_TRUST, number] = traits[trait.COMMUNICATION_TRUST, source.listener]
            for row in range(len(programs) if len(plan.link_traits) else 0):
                if plan.link_traits[number - n, row] != INHERITED:
                    programs[row, number] = plan.link_traits[number - n, row]
        keys[number] = chance.source_key(key, source.speaker, source.listener)
        source.trust_update = traits[trait.TRUST_UPDATE, source.listener]
        source.reports[0] = source.reports[1] = 0
        source.last_spoke = NEVER
        source.start, source.width = length, plan.library.programs[programs[_TRUST, number]].width
        length += source.width * (3 if source.trust_update == JOINT else 2)
    return length


@helper
def _draw_traits(
    plan: Plan, traits: Array, programs: Array, state: State, registers: Array, values: Array
) -> None:
    library, agents, n = plan.library, state.agents, len(state.agents)
    own_keys, link_keys = state.keys[:n], state.keys[n:]
    draw_values(
        library, traits[trait.STARTING_BELIEF], TRAIT + trait.STARTING_BELIEF, own_keys, registers, values
    )
    for number in range(n):
        start_from(agents[number], values[number])
    draw_values(
        library, traits[trait.INQUIRY_ACCURACY], TRAIT + trait.INQUIRY_ACCURACY, own_keys, registers, values
    )
    for number in range(n):
        agents[number].inquiry_accuracy = values[number]
    draw_values(library, programs[_THRESHOLD, n:], TRAIT + trait.THRESHOLD, link_keys, registers, values)
    for number in range(len(link_keys)):
        link = state.sources[n + number]
        set_threshold(link, values[number], plan.class_sides[agents[link.speaker].agent_class])
    # An inquiry and a link have keys of their own, so one kind of draw serves both.
    draw_values(
        library, programs[_CHANCE], TRAIT + trait.COMMUNICATION_CHANCE, state.keys, registers, state.chances
    )
    draw_priors(library, programs[_TRUST], state, registers)
