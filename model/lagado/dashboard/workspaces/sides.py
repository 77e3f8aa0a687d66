"""Side B of a comparison: side A with some changes, and the same luck."""

from collections.abc import Iterator

from lagado.dashboard.formats import agent_label
from lagado.dashboard.forms import groups
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.editing import text_of
from lagado.dashboard.forms.interventions import in_words
from lagado.dashboard.forms.society_controls import controls_of
from lagado.dashboard.forms.wording import first_sentence, in_page_words
from lagado.dashboard.keys import Keys
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.workspaces import differences
from lagado.errors import InputError
from lagado.scenario.notes import counted

# These replace each other, so they fit or fail together.
_NETWORK = ("agents", "network", "agent", "link", "direction")
_MOST_LISTED = 3  # of the agents and links that one side lacks, or of their values that differ


def side_b(a: SocietyRun, changes: Keys) -> tuple[SocietyRun, dict[str, str]]:
    """B with as many of its changes as fit A, and for each key that does not, the reason."""

    def run_with(chosen: Keys) -> tuple[SocietyRun, dict[str, str]]:
        keys, missing = differences.applied(a.keys, chosen)
        return SocietyRun(keys, a.classes), missing

    try:
        return run_with(changes)
    except InputError:
        pass
    parts = [{key: changes[key] for key in _NETWORK if key in changes}]
    parts += [{key: value} for key, value in changes.items() if key not in _NETWORK]
    run = a
    fitting: Keys = {}
    misfits: dict[str, str] = {}
    for part in filter(None, parts):
        try:
            run, missing = run_with(fitting | part)
            fitting, misfits = fitting | part, misfits | missing
        except InputError as error:
            misfits |= dict.fromkeys(part, first_sentence(in_page_words(error, controls_of(a))))
    return run, misfits


def headings(a: SocietyRun, b: SocietyRun) -> list[str]:
    """What sets A and B apart, in the words of the controls."""
    return ["; ".join(_own_settings(run, other)) or "The same settings" for run, other in ((a, b), (b, a))]


def _own_settings(run: SocietyRun, other: SocietyRun) -> Iterator[str]:
    controls = controls_of(other) | controls_of(run)
    for key, control in controls.items():
        if "." in key or key in differences.LUCK or (key in ("agents", "network") and "agent" in run.keys):
            continue
        if key == "group":
            yield from _group_settings(run, other, controls)
        elif key == "agent":
            yield from _table_settings(run, other, controls)
        elif key == "event" and run.scenario.event != other.scenario.event:
            own = [event for event in run.scenario.event if event not in other.scenario.event]
            none = "No more events" if run.events_by_step else "Left alone"
            yield "; ".join(f"{in_words(event)} at step {event.step}" for event in own) or none
        elif key != "event" and (text := text_of(run, key)) != text_of(other, key):
            yield f"{control.label}: {control.in_words(text)}"


def _group_settings(run: SocietyRun, other: SocietyRun, controls: dict[str, Control]) -> Iterator[str]:
    ours, theirs = run.named_groups, other.named_groups
    if ours != theirs:
        yield f"Groups: {', '.join(ours) or 'none'}"
    for at, name in enumerate(ours):
        for key, control in controls.items():
            if name in theirs and key.startswith(prefix := f"group.{at}."):
                twin = f"group.{theirs.index(name)}.{key.removeprefix(prefix)}"
                if (text := groups.text_of(run.keys, key)) != groups.text_of(other.keys, twin):
                    value = control.in_words(text) or ("by name" if "placement" in key else "as for the rest")
                    yield f"{name}: {value}" if key.endswith(".size") else f"{name}, {control.label}: {value}"


def _table_settings(run: SocietyRun, other: SocietyRun, controls: dict[str, Control]) -> Iterator[str]:
    ours, theirs = _tables_by_name(run.keys), _tables_by_name(other.keys)
    if not ours or ours == theirs:
        return
    unshared = [f"{'With' if name in ours else 'Without'} {name}" for name in sorted(ours.keys() ^ theirs)]
    if len(unshared) > _MOST_LISTED or not theirs:
        agents, links = counted(len(run.keys["agent"]), "agent"), counted(run.link_count(0), "link")
        yield f"Its own network of {agents} and {links}"
        return
    yield from unshared
    own = [
        f"{name}, {controls[key].label}: {controls[key].in_words(str(table.get(key, 'as for the rest')))}"
        for name, table in ours.items()
        if name in theirs
        for key in table | theirs[name]
        if key != "group" and table.get(key) != theirs[name].get(key)
    ]
    yield from own if len(own) <= _MOST_LISTED else ["Its own values for single agents and links"]
    if sorted(run.groups) == sorted(other.groups) and (run.groups != other.groups).any():
        yield "Its own members of the groups"


def _tables_by_name(keys: Keys) -> dict[str, Keys]:
    agents = {agent_label(her["name"]): her for her in keys.get("agent", ())}
    return agents | {f"{link['source']} → {link['target']}": link for link in keys.get("link", ())}
