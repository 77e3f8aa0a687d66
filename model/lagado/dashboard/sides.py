"""Side B of a comparison: side A with some changes, and the same luck."""

from collections.abc import Sequence

from lagado.dashboard.runs import Keys, SocietyRun
from lagado.errors import InputError

LUCK = ("seed", "trial")
# These replace each other, so they fit or fail together.
_NETWORK = ("agents", "network", "agent", "link", "direction")


def changes_between(a: Keys, b: Keys) -> Keys:
    """What makes B of A. None removes a key."""
    return {key: b.get(key) for key in a | b if key not in LUCK and b.get(key) != a.get(key)}


def side_b(a: SocietyRun, changes: Keys, classes: Sequence[type]) -> tuple[SocietyRun, dict[str, str]]:
    """B with as many of its changes as fit A, and for each key that does not, the reason."""

    def run_with(chosen: Keys) -> SocietyRun:
        return SocietyRun(
            {key: value for key, value in (a.keys | chosen).items() if value is not None}, classes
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
