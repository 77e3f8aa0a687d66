"""The checks that need a whole scenario."""
