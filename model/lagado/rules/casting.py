"""Who gets which keys: a link's own, else its agent's, else her group's, else the scenario's."""

import numpy as np

from lagado.rules import chance
from lagado.rules import plan as trait
from lagado.rules.chance import Key
from lagado.rules.compiling import builder
from lagado.rules.networks import round_half_up
from lagado.rules.plan import INHERITED, TRUSTS, Plan
from lagado.rules.state import NEVER, Array


@builder
def assign_groups(groups: Array, own_groups: Array, key: Key, agents: Array) -> None:
    """Groups that take the first agents choose first. Shares are rounded on their running total."""
    free, free_count = np.empty(len(agents), np.int64), 0
    for number in range(len(agents)):
        own = own_groups[number] if len(own_groups) else INHERITED
        agents[number].group = len(groups) if own == INHERITED else own
        free[free_count] = number
        free_count += own == INHERITED
    taken, wanted = 0, 0.0
    for at_random in range(2):
        for index in range(len(groups)):
            if groups[index].at_random != at_random:
                continue
            wanted += groups[index].count + groups[index].share * len(agents)
            while taken < min(round_half_up(wanted), free_count):
                skip = chance.below(free_count - taken, key, chance.position(chance.GROUPS, taken))
                pick = taken + at_random * skip
                agents[free[pick]].group = index
                free[pick] = free[taken]
                taken += 1


@builder
def agent_traits(of_groups: Array, own: Array, agents: Array) -> Array:
    """The program or setting for each trait and agent."""
    traits = np.empty((of_groups.shape[1], len(agents)), np.int32)
    for number in range(len(agents)):
        agent = agents[number]
        for row in range(len(traits)):
            hers = own[number, row] if len(own) else INHERITED
            traits[row, number] = of_groups[agent.group, row] if hers == INHERITED else hers
        agent.trust_update = traits[trait.TRUST_UPDATE, number]
        agent.new_evidence = traits[trait.NEW_EVIDENCE, number]
        agent.agent_class = traits[trait.AGENT_CLASS, number]
        agent.last_evidence = NEVER
    return traits


@builder
def source_programs(plan: Plan, traits: Array, speakers: Array, listeners: Array) -> Array:
    """The programs for each source's CHANCES, THRESHOLDS (or accuracy) and TRUSTS."""
    programs, inquiries = np.empty((3, len(speakers)), np.int32), traits.shape[1]
    for row in range(3):
        for number in range(inquiries):
            programs[row, number] = traits[trait.INQUIRY_CHANCE + row, number]
        of_links, of_agents = programs[row, inquiries:], traits[trait.COMMUNICATION_CHANCE + row]
        owners = (listeners if row == TRUSTS else speakers)[inquiries:]
        of_links.fill(of_agents[0])
        for link in range(len(of_links) if len(plan.groups) + len(plan.agent_traits) else 0):
            of_links[link] = of_agents[owners[link]]
        for link in range(len(plan.link_traits)):
            if plan.link_traits[link, row] != INHERITED:
                of_links[link] = plan.link_traits[link, row]
    return programs
