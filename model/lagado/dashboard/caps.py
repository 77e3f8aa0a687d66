"""What one browser may ask for, so that a class can share a laptop. docs/dashboard.md lists these."""

from lagado.errors import InputError
from lagado.planning import BUILT_IN_SIDES, blueprint_of
from lagado.scenario import Scenario
from lagado.scenario.roster import Roster

AGENTS = 1_000
LINKS = 250_000
STEPS = 1_000
SOURCE_STEPS = 10_000_000  # Every step of every source is kept, for the time slider.
TRUST_PRIORS = 5_000
SOCIETY_MEGABYTES = 300

TRIALS = 5_000
SWEEP_VALUES = 20
BATCH_SOURCE_STEPS = 10**10

UPLOAD_BYTES = 5_000_000
LINK_CHARACTERS = 30_000
TABS = 40


def require_at_most(count: int, cap: int, what: str, mend: str = "Ask for fewer") -> None:
    if count > cap:
        raise InputError(f"that is {count:,} {what}, and the dashboard's cap is {cap:,}. {mend}.")


def source_steps(scenario: Scenario) -> int:
    """The most work that one trial can be."""
    return (scenario.most_links + scenario.size.most) * max(scenario.steps, 1)


def check(scenario: Scenario) -> None:
    """Refuse a scenario that is too large, or that would run a user's own Python."""
    mend = "Make it smaller, or use `lagado run`"
    require_at_most(scenario.size.most, AGENTS, "agents", mend)
    require_at_most(scenario.steps, STEPS, "steps", mend)
    require_at_most(scenario.most_links, LINKS, "possible links", "Choose a sparser network or fewer agents")
    require_at_most(source_steps(scenario), SOURCE_STEPS, "for (links + agents) × steps", mend)
    if isinstance(roster := scenario.network, Roster):
        columns = [*roster.agent_columns.items(), *roster.link_columns.items()]
        priors = sum(len(column.values) for key, column in columns if key.endswith("_trust"))
        require_at_most(priors, TRUST_PRIORS, "different trusts", mend)
    blueprint = blueprint_of(scenario)
    require_at_most(blueprint.memory // 10**6, SOCIETY_MEGABYTES, "MB of memory", mend)
    if any(getattr(kind, "__name__", kind) not in BUILT_IN_SIDES for kind in blueprint.classes):
        raise InputError(f"agent_class: the dashboard runs only {', '.join(BUILT_IN_SIDES)}.")


def affordable_trials(wanted: int, scenarios: list[Scenario]) -> int:
    """How many trials of each scenario one batch may run."""
    return min(wanted, TRIALS, BATCH_SOURCE_STEPS // sum(map(source_steps, scenarios)))
