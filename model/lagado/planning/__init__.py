"""Turn a checked scenario into the arrays from which compiled code draws its trials."""

from lagado.planning.planner import Blueprint, blueprint_of, require_memory

__all__ = ["Blueprint", "blueprint_of", "require_memory"]
