"""A scenario's keys, as the page holds them: in a plain dict, which is copied and never changed."""

from typing import Any

Keys = dict[str, Any]

FIXED_NETWORK = ("agent", "link", "direction")


def without(keys: Keys, *names: str) -> Keys:
    return {key: value for key, value in keys.items() if key not in names}
