"""The controls: a label, a line of help and some ready values for each key."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from lagado.dashboard import caps
from lagado.dashboard.charts import sparks
from lagado.dashboard.densities import preview
from lagado.deception import mean_sd
from lagado.scenario import to_toml
from lagado.studies.groups import GROUPS

Kind = Literal["number", "shape", "notation", "choice", "tables"]


@dataclass(frozen=True)
class Sweep:
    """Each of the `values` takes the place of the x in `pattern`."""

    values: str
    pattern: str = "x"
    label: str = ""

    def filled(self, value: float | str) -> float | str:
        return value if self.pattern == "x" else self.pattern.replace("x", str(value))


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    help: str
    kind: Kind
    choices: Mapping[str, str] = field(default_factory=dict)  # values, by their labels
    slider: tuple[float, float, float] | None = None  # least, most and step
    basic: bool = False
    sweep: Sweep | None = None

    def shown(self, text: str) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("key", "label", "help", "kind", "slider", "basic")},
            "choices": list(self.choices.items()),
            "text": text,
            "preview": sparks.preview(preview(text)) if self.kind == "shape" else "",
        }


def typed(text: str) -> float | str:
    """What was typed, as a scenario file would hold it."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text.strip()


def _group(**keys: Any) -> str:
    return to_toml({"group": [keys]})


_SHARE = (0, 1, 0.01)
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
_SEED = Field("seed", "Seed", "The same seed and trial give the same run, anywhere.", "number")
_TRIAL = Field("trial", "Trial", "Which of the seed's runs this is, counted from 0.", "number")

SOCIETY_FIELDS = (
    Field(
        "starting_belief",
        "Starting beliefs",
        "Credence in p at step 0. In fact p is true. The presets are the five groups of Pallavicini et al.",
        "shape",
        {name.capitalize(): notation for name, notation in GROUPS.items()},
        basic=True,
        sweep=Sweep(
            "0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7", "normal(x, 0.15)", "Centre of the starting beliefs"
        ),
    ),
    Field(
        "communication_trust",
        "Trust in others",
        "How reliable she first takes a speaker to be. Below 0.5 she believes the opposite.",
        "shape",
        _TRUSTS,
        basic=True,
        sweep=Sweep(_CENTRES, "normal(x, 0.2)", "Centre of the trust in others"),
    ),
    Field(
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
        sweep=Sweep("0.1, 0.3, 0.45, 0.55, 0.7, 0.9, 0.99", label="Threshold for speaking"),
    ),
    Field(
        "inquiry_accuracy",
        "Quality of evidence",
        "The chance that a result of her own inquiry is right.",
        "shape",
        {"Misleading": "0.4", "Worthless": "0.5", "Weak and uneven": "normal(0.6, 0.15)", "Good": "0.8"},
        basic=True,
        sweep=Sweep(_TENTHS),
    ),
    Field(
        "agents",
        "Agents",
        "How many there are. A range such as integers(2, 20) draws the number.",
        "number",
        slider=(1, 200, 1),
        basic=True,
        sweep=Sweep("2, 5, 10, 20, 35, 50, 75"),
    ),
    Field(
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
        sweep=Sweep("0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1", "random(x)", "Share of the others that each hears"),
    ),
    Field(
        "trust_update",
        "How trust changes",
        "By default she trusts a source more when it says what she expected.",
        "choice",
        _UPDATES,
        basic=True,
        sweep=Sweep(", ".join(_UPDATES.values())),
    ),
    Field(
        "steps",
        "Steps",
        "How long the run is.",
        "number",
        slider=(1, 200, 1),
        basic=True,
        sweep=Sweep("1, 2, 5, 10, 20, 30, 50"),
    ),
    Field(
        "inquiry_chance",
        "How often they inquire",
        "The chance of a result in each step.",
        "shape",
        _CHANCES,
        sweep=Sweep(_TENTHS),
    ),
    Field(
        "inquiry_trust",
        "Trust in own inquiry",
        "How reliable she first takes her own results to be.",
        "shape",
        _TRUSTS,
        sweep=Sweep(_CENTRES, "normal(x, 0.2)", "Centre of the trust in own inquiry"),
    ),
    Field(
        "communication_chance",
        "How often they talk",
        "The chance that a link is used in each step.",
        "shape",
        _CHANCES,
        sweep=Sweep(_TENTHS),
    ),
    Field(
        "new_evidence",
        "When she may speak again",
        "Without this limit, listeners count the same opinion many times.",
        "choice",
        _EVIDENCE,
        sweep=Sweep(", ".join(_EVIDENCE.values())),
    ),
    Field(
        "agent_class",
        "Kind of speaker",
        "Puts every threshold on one side of 0.5.",
        "choice",
        {
            "As each threshold says": "Inquirer",
            "Truthful": "TruthfulSpeaker",
            "Misleading": "MisleadingSpeaker",
            "Random": "RandomSpeaker",
        },
    ),
    Field(
        "group",
        "Groups",
        "Some agents with settings of their own, as [[group]] tables.",
        "tables",
        {
            "None": "",
            "A fifth are liars": _group(name="liars", agent_class="MisleadingSpeaker", share=0.2),
            "A tenth are experts": _group(name="experts", inquiry_accuracy=0.9, inquiry_trust=0.9, share=0.1),
        },
    ),
    Field(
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
    Field(
        "direction",
        "Direction of the links",
        "For a network from a file or from tables.",
        "choice",
        {"As given": "forward", "Reversed": "reversed", "Both ways": "both"},
    ),
    Field(
        "trials", "Trials", f"How many runs a batch has. The dashboard stops at {caps.TRIALS:,}.", "number"
    ),
    _SEED,
    _TRIAL,
)

READER_FIELDS = (
    Field(
        "true_deception",
        "True deception",
        "The share of articles that really are deceptions.",
        "number",
        slider=_SHARE,
        basic=True,
    ),
    Field(
        "deception",
        "Suspected deception",
        "The readers' prior on that share, e.",
        "shape",
        {
            "None at all": "0",
            "A little (mean and sd 0.05)": mean_sd(0.05, 0.05),
            "Some (mean and sd 0.2)": mean_sd(0.2, 0.2),
            "No idea": "uniform(0, 1)",
        },
        basic=True,
    ),
    Field(
        "own_tests",
        "Own tests",
        "The chance, each step, that she also runs an honest test.",
        "number",
        slider=_SHARE,
        basic=True,
    ),
    Field(
        "a",
        "Evidence if A is true, a",
        "The chance that an honest article then supports A.",
        "number",
        slider=_SHARE,
        basic=True,
    ),
    Field(
        "b",
        "Evidence if B is true, b",
        "The chance that an honest article then supports B.",
        "number",
        slider=_SHARE,
        basic=True,
    ),
    Field(
        "true_slant",
        "True slant",
        "The share of deceptions that really favour A.",
        "number",
        slider=_SHARE,
        basic=True,
    ),
    Field(
        "slant",
        "Suspected slant",
        "The readers' prior on that share, d.",
        "shape",
        {
            "No idea": "uniform(0, 1)",
            "Even": "0.5",
            "Mostly for A": "beta(4, 2)",
            "Mostly for B": "beta(2, 4)",
        },
    ),
    Field("truth", "The true theory", "The readers are not told.", "choice", {"A": "A", "B": "B"}),
    Field("prior", "Starting belief", "Their credence in A before they read.", "number", slider=_SHARE),
    Field(
        "readers", "Readers", "Each samples her own articles. They never talk.", "number", slider=(1, 200, 1)
    ),
    Field(
        "steps", "Articles", "How many each reads, one in each step.", "number", slider=(10, caps.STEPS, 10)
    ),
    _SEED,
    _TRIAL,
)
