"""Reaching into a run: each thing that can be done by hand, as an event."""

from dataclasses import replace
from typing import Literal

from lagado.dashboard.formats import agent_label
from lagado.dashboard.forms.editing import require_effect
from lagado.dashboard.forms.groups import unused
from lagado.dashboard.forms.society_controls import SOCIETY_CONTROLS
from lagado.dashboard.keys import Keys, without
from lagado.dashboard.runs.society import SocietyRun
from lagado.errors import InputError
from lagado.scenario.events import SELECTORS, Event

Intervention = Literal["silence", "lie", "persuade", "leave", "cut", "connect", "check", "reveal", "ask"]
_FOR_EVERYONE, _FOR_A_LINK = ("check", "reveal", "ask"), ("cut", "connect")

# The keys that each adds to its event, and the words by which such an event is listed.
_EFFECTS: dict[Intervention, tuple[Keys, str]] = {
    "silence": ({"communication_chance": 0}, "{source}: silenced"),
    "lie": ({"threshold": 0.4}, "{source}: lying"),
    "leave": ({"leave": True}, "{who}: removed"),
    "cut": ({"cut": True}, "{source} → {target}: cut"),
    "connect": ({"connect": True}, "{source} → {target}: linked"),
    "check": ({"connect": True, "communication_trust": "normal(0.8, 0.1)"}, "{source}: heard by all"),
    "reveal": ({"reveal": True}, "answer revealed"),
    "ask": ({"new_question": True, "base_rate": 0.5}, "new question"),
}
# She starts with an open mind, so she finds the truth whichever it is.
FACT_CHECKER = {
    "starting_belief": 0.5,
    "inquiry_chance": 1,
    "inquiry_accuracy": 0.99,
    "inquiry_trust": 0.99,
    "communication_chance": 1,
    "threshold": 0.9,
    "new_evidence": "none",
    "agent_class": "Inquirer",
}
_NEVER_LIE = (
    "TruthfulSpeaker",
    "RandomSpeaker",
    "EvidenceSharer",
    "SelectiveSharer",
    "MisleadingSharer",
    "Averager",
)


def with_event(
    run: SocietyRun, step: int, how: Intervention, agent: int, speaker: int, credence: str
) -> Keys:
    """The keys with something done to `agent`, or to her link from `speaker`, after `step` steps."""
    if step >= run.length:
        raise InputError("the run is over. Go back to an earlier step, and reach in there.")
    named = () if how in _FOR_EVERYONE else (agent, speaker) if how in _FOR_A_LINK else (agent,)
    if any(each not in run.present(run.play_to(step)) for each in named):
        raise InputError("that agent is not in this run at this step.")
    if max(named, default=-1) in range(run.scenario.size.least, run.newcomers.start):
        raise InputError("the number of agents is drawn, so some trials lack her. Set Agents to one number.")
    keys = run.keys
    event: Keys = {}
    match how:
        case "persuade":
            event = {
                "who": _selector(run, agent),
                "credence": SOCIETY_CONTROLS["starting_belief"].read(credence),
            }
        case "leave":
            event = {"who": _selector(run, agent)}
        case "silence" | "lie":
            if how == "lie" and type(run.society_at(step).agent(run.names[agent])).__name__ in _NEVER_LIE:
                raise InputError("her kind of agent cannot lie. Choose another kind in Settings.")
            if not _may_be_heard(run, agent, step):
                raise InputError("nobody listens to her. Add a link from her first.")
            event = {"source": _selector(run, agent)}
        case "cut" | "connect":
            event = {"source": _selector(run, speaker), "target": _selector(run, agent)}
        case "check":
            name = unused("Fact-checker", [*run.names, *run.group_names])
            event = {"join": {"name": name} | FACT_CHECKER, "source": name}
        case "ask" if not step:
            raise InputError("the first question has not been played yet. Take a step first.")
    event = {"step": step + 1 if step else 0} | event | _EFFECTS.get(how, ({}, ""))[0]
    if event in (events := keys.get("event", []))[-1:]:
        raise InputError("that is done already. It shows from the next step on.")
    keys = keys | {"event": [*events, event]}
    require_effect(keys, "event")
    return keys


def _may_be_heard(run: SocietyRun, agent: int, step: int) -> bool:
    index = run.sources[run.play_to(step)].index
    is_heard = ((index.speakers == agent) & (index.listeners != agent)).any()
    return (
        is_heard
        or run.unfollowing
        or any(event.connect and event.step > step for event in run.scenario.event)
    )


def _selector(run: SocietyRun, agent: int) -> str | list[str]:
    name = run.names[agent]
    return [name] if name in run.group_names else name


def names_links(event: Event, run: SocietyRun) -> bool:
    """Whether it picks links by the names of the agents at both ends."""
    ends = (event.source, event.target)
    return all(end is not None and end not in run.group_names for end in ends)


def in_words(event: Event) -> str:
    keys = event.to_keys()
    names = {key: agent_label(name) for key in SELECTORS if isinstance(name := keys.get(key), str)}
    values = without(keys, "step", *names)
    if (
        event.join
        and keys.get("source") == str(event.join.name)
        and without(values, "join") == _EFFECTS["check"][0]
    ):
        return f"{event.join.name} joins"
    if list(values) == ["credence"] and "who" in names:
        return f"{names['who']}: credence set to {values['credence']}"
    for effect, words in (*_EFFECTS.values(), ({"cut": True}, "{source}: heard by nobody")):
        if values == effect and list(names) == [key for key in SELECTORS if f"{{{key}}}" in words]:
            return words.format(**names)
    is_even_draw = event.base_rate == _EFFECTS["ask"][0]["base_rate"]  # as the page's button has it
    return (replace(event, base_rate=None) if is_even_draw else event).describe()


def labels_by_step(run: SocietyRun) -> dict[int, str]:
    labels: dict[int, str] = {}
    for event in run.scenario.event:
        words = in_words(replace(event, every=0))
        for step in event.occurrences(run.length):
            labels[step] = f"{labels[step]}; {words}" if step in labels else words
    return labels
