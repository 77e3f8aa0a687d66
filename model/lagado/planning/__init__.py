"""Turn a checked scenario into the arrays from which compiled code draws its trials."""

from lagado.planning.planner import BUILT_IN_SIDES, Blueprint, blueprint_of, require_memory

__all__ = ["BUILT_IN_SIDES", "Blueprint", "blueprint_of", "require_memory"]
