"""Play a trial."""
