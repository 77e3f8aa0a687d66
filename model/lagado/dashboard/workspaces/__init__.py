"""The settings and runs that a tab holds. Several views show the same workspace."""
