"""Side B of a comparison: side A with some changes, and the same luck."""

from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.editing import text_of
from lagado.dashboard.forms.interventions import in_words
from lagado.dashboard.forms.society_controls import SOCIETY_CONTROLS, parameter_controls
from lagado.dashboard.runs import Keys, SocietyRun
from lagado.errors import InputError

LUCK = ("seed", "trial")
# These replace each other, so they fit or fail together.
_NETWORK = ("agents", "network", "agent", "link", "direction")


def changes_between(a: Keys, b: Keys) -> Keys:
    """What makes B of A. None removes a key."""
    return {key: b.get(key) for key in a | b if key not in LUCK and b.get(key) != a.get(key)}


def side_b(a: SocietyRun, changes: Keys) -> tuple[SocietyRun, dict[str, str]]:
    """B with as many of its changes as fit A, and for each key that does not, the reason."""

    def run_with(chosen: Keys) -> SocietyRun:
        return SocietyRun(
            {key: value for key, value in (a.keys | chosen).items() if value is not None}, a.classes
        )

    try:
        return run_with(changes), {}
    except InputError:
        pass
    parts = [{key: changes[key] for key in _NETWORK if key in changes}]
    parts += [{key: value} for key, value in changes.items() if key not in _NETWORK]
    run = a
    fitting: Keys = {}
    misfits: dict[str, str] = {}
    for part in filter(None, parts):
        try:
            run = run_with(fitting | part)
            fitting |= part
        except InputError as error:
            misfits |= dict.fromkeys(part, str(error))
    return run, misfits


def headings(a: SocietyRun, b: SocietyRun) -> list[str]:
    """What sets A and B apart, in the words of the controls."""
    changed = {"agent" if key == "link" else key for key in changes_between(a.keys, b.keys)}
    parameters = parameter_controls([*a.scenario.agent_classes, *b.scenario.agent_classes])
    differing = [control for key, control in (SOCIETY_CONTROLS | parameters).items() if key in changed]
    return [
        "; ".join(_setting(run, other, control) for control in differing) or "The same settings"
        for run, other in ((a, b), (b, a))
    ]


def _setting(run: SocietyRun, other: SocietyRun, control: Control) -> str:
    match control.key:
        case "event":
            own = [event for event in run.scenario.event if event not in other.scenario.event]
            none = "No more events" if any(run.event_steps) else "Left alone"
            return "; ".join(f"{in_words(event)} at step {event.step}" for event in own) or none
        case "group":
            return f"Groups: {', '.join(run.group_names[:-1]) or 'none'}"
    text = text_of(run, control.key)
    ready = {value: label for label, value in control.choices.items()}
    if control.takes == "tables" or not text:
        return f"{control.label}: {ready.get(text, 'its own')}"
    return f"{control.label}: {ready.get(text, text)}"
