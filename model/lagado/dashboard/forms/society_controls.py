"""The society's controls."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lagado.dashboard import caps
from lagado.dashboard.forms import groups
from lagado.dashboard.forms.controls import LUCK_CONTROLS, SHARE, Control, SweepPreset, by_key
from lagado.dashboard.runs.society import SocietyRun
from lagado.scenario import to_toml
from lagado.scenario.classes import parameters_of
from lagado.scenario.keys import AGENT_KEYS
from lagado.studies.groups import GROUPS

_TENTHS = "0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1"
_CENTRES = "0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9"
_TRUSTS = {
    "Distrustful": "normal(0.3, 0.2)",
    "Neutral": "normal(0.5, 0.2)",
    "Slightly trusting": "normal(uniform(0.5, 0.6), 0.2)",
    "Very trusting": "normal(0.85, 0.2)",
    "No idea": "uniform(0, 1)",
}
_CHANCES = {"Never": "0.0", "Seldom": "0.1", "It varies": "uniform(0, 1)", "Every step": "1.0"}
_UPDATES = {"By what she expected": "expectation", "Never": "fixed", "Jointly with her credence": "joint"}
_EVIDENCE = {
    "At any time": "none",
    "After a result of her own": "inquiry",
    "After a message": "communication",
    "After either": "either",
}
_REWIRING = {"Nobody": "none", "Anyone": "random", "The like-minded": "like_minded"}
_SCHEDULES = {"All at once": "simultaneous", "In turns, in random order": "random_order"}

SOCIETY_CONTROLS = by_key(
    Control(
        "starting_belief",
        "Starting beliefs",
        "Credence in p at step 0. The presets are the five groups of Pallavicini et al.",
        "shape",
        {name.capitalize(): notation for name, notation in GROUPS.items()},
        basic=True,
        sweep=SweepPreset(
            "0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7", "normal(x, 0.15)", "Centre of the starting beliefs"
        ),
    ),
    Control(
        "communication_trust",
        "Trust in others",
        "How reliable she first takes a speaker to be. Below 0.5 she believes the opposite.",
        "shape",
        _TRUSTS,
        basic=True,
        sweep=SweepPreset(_CENTRES, "normal(x, 0.2)", "Centre of the trust in others"),
    ),
    Control(
        "threshold",
        "Honesty",
        "How sure she must be to speak. Below 0.5 she says the opposite of what she believes.",
        "shape",
        {
            "All truthful": "uniform(0.531, 1)",
            "Truthful and cautious": "0.95",
            "Half the links mislead": "0.5*uniform(0, 0.469) + 0.5*uniform(0.531, 1)",
            "All mislead": "uniform(0, 0.469)",
            "All toss a coin": "0.5",
        },
        basic=True,
        sweep=SweepPreset("0.1, 0.3, 0.45, 0.55, 0.7, 0.9, 0.99", label="Threshold for speaking"),
    ),
    Control(
        "inquiry_accuracy",
        "Quality of evidence",
        "The chance that a result of her own inquiry is right.",
        "shape",
        {"Misleading": "0.4", "Worthless": "0.5", "Weak and uneven": "normal(0.6, 0.15)", "Good": "0.8"},
        basic=True,
        sweep=SweepPreset(_TENTHS),
    ),
    Control(
        "agents",
        "Agents",
        "How many there are. A range such as integers(2, 20) draws the number.",
        "whole",
        slider=(1, 200, 1),
        basic=True,
        sweep=SweepPreset("2, 5, 10, 20, 35, 50, 75"),
    ),
    Control(
        "network",
        "Network",
        "Who listens to whom. To use a file of your own, go to Share.",
        "notation",
        {
            "Random, dense": "random(uniform(0, 1))",
            "Random, sparse": "random(0.06)",
            "Everyone hears everyone": "complete",
            "Nobody talks": "none",
            **{name.capitalize(): name for name in ("ring", "star", "wheel", "lattice")},
            "Small world": "small_world(4, 0.1)",
            "A few hubs": "scale_free(2)",
            "Two communities": "communities(2, 0.3, 0.02)",
        },
        basic=True,
        sweep=SweepPreset(
            "0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1", "random(x)", "Share of the others that each hears"
        ),
    ),
    Control(
        "trust_update",
        "How trust changes",
        "By default she trusts a source more when it says what she expected.",
        "choice",
        _UPDATES,
        basic=True,
        sweep=SweepPreset(", ".join(_UPDATES.values())),
    ),
    Control(
        "steps",
        "Steps",
        "How long the run is.",
        "whole",
        slider=(1, 200, 1),
        basic=True,
        sweep=SweepPreset("1, 2, 5, 10, 20, 30, 50"),
    ),
    Control(
        "inquiry_chance",
        "How often they inquire",
        "The chance of a result in each step.",
        "shape",
        _CHANCES,
        sweep=SweepPreset(_TENTHS),
    ),
    Control(
        "inquiry_trust",
        "Trust in own inquiry",
        "How reliable she first takes her own results to be.",
        "shape",
        _TRUSTS,
        sweep=SweepPreset(_CENTRES, "normal(x, 0.2)", "Centre of the trust in own inquiry"),
    ),
    Control(
        "communication_chance",
        "How often they talk",
        "The chance that a link is used in each step.",
        "shape",
        _CHANCES,
        sweep=SweepPreset(_TENTHS),
    ),
    Control(
        "new_evidence",
        "When she may speak again",
        "Without this limit, listeners count the same opinion many times.",
        "choice",
        _EVIDENCE,
        sweep=SweepPreset(", ".join(_EVIDENCE.values())),
    ),
    Control(
        "unfollow_below",
        "Unfollowing",
        "She stops listening to anyone whom she trusts less than this.",
        "shape",
        {"Never": "0.0", "Only the worst": "0.3", "Anyone she distrusts": "0.5"},
        sweep=SweepPreset("0, 0.2, 0.3, 0.4, 0.45, 0.5"),
    ),
    Control(
        "rewire",
        "Whom she follows instead",
        "For each speaker whom she unfollows.",
        "choice",
        _REWIRING,
        sweep=SweepPreset(", ".join(_REWIRING.values())),
    ),
    Control(
        "schedule",
        "Order within a step",
        "In turns, she hears what the others believe at that moment.",
        "choice",
        _SCHEDULES,
        sweep=SweepPreset(", ".join(_SCHEDULES.values())),
    ),
    Control(
        "base_rate",
        "Chance that p is true",
        "Drawn once for each trial. Error and agreement are scored against the truth.",
        "number",
        slider=SHARE,
        sweep=SweepPreset(_TENTHS),
    ),
    Control(
        "agent_class",
        "Kind of agent",
        "What she says, and what she heeds. Those who share findings or average ignore Honesty.",
        "choice",
        {
            "Gives her opinion": "Inquirer",
            "Truthful": "TruthfulSpeaker",
            "Misleading": "MisleadingSpeaker",
            "Random": "RandomSpeaker",
            "Hears an opinion only once": "OnceOnlyListener",
            "Shares her findings": "EvidenceSharer",
            "Shares only findings against p": "SelectiveSharer",
            "Shares only findings she doubts": "MisleadingSharer",
            "Averages with her speakers": "Averager",
        },
    ),
    Control("group", "Groups, as tables", "The groups above, as [[group]] tables.", "tables"),
    Control(
        "event", "Events", "[[event]] tables. Reach in, in the Agent panel, writes them for you.", "tables"
    ),
    Control(
        "agent",
        "Named agents and links",
        "[[agent]] and [[link]] tables. They take the place of the network.",
        "tables",
        {
            "None": "",
            "One speaks to another": to_toml(
                {"agent": [{"name": "Ada"}, {"name": "Ben"}], "link": [{"source": "Ada", "target": "Ben"}]}
            ),
        },
    ),
    Control(
        "direction",
        "Direction of the links",
        "For a network from a file or from tables.",
        "choice",
        {"As given": "forward", "Reversed": "reversed", "Both ways": "both"},
    ),
    Control(
        "trials", "Trials", f"How many runs a batch has. The dashboard stops at {caps.TRIALS:,}.", "whole"
    ),
    *LUCK_CONTROLS,
)


def controls_of(run: SocietyRun) -> dict[str, Control]:
    hers = agent_controls(run)
    return SOCIETY_CONTROLS | hers | by_key(*groups.controls(run.keys, hers))


def agent_controls(run: SocietyRun) -> dict[str, Control]:
    """For what a group or an agent can have of her own. The user's classes are among the choices."""
    controls = {key: control for key, control in SOCIETY_CONTROLS.items() if key in AGENT_KEYS}
    built_in, own = controls["agent_class"], {cls.__name__: cls.__name__ for cls in run.classes}
    ours = {label: name for label, name in built_in.choices.items() if name not in own}
    controls["agent_class"] = replace(built_in, choices=ours | own, basic=bool(own))
    return controls | parameter_controls(run.scenario.agent_classes)


def parameter_controls(classes: Sequence[str | type]) -> dict[str, Control]:
    """A control for each parameter that these classes declare."""
    controls = {}
    for cls in classes:
        for name, declared in parameters_of(cls).items():
            least, most = declared.least, declared.most
            if most - least == math.inf:  # Sweep from 0 to twice the default, as far as that is allowed.
                ends = (0, *(2 * end for end in declared.default.bounds))
                least, most = max(least, min(ends)), min(most, max(ends) or 1)
            values = ", ".join(f"{least + (most - least) * at / 4:g}" for at in range(5))
            label = name.replace("_", " ").capitalize()
            about = f"A parameter of {getattr(cls, '__name__', cls)}: a number, or notation."
            controls[name] = Control(name, label, about, "notation", basic=True, sweep=SweepPreset(values))
    return controls
