"""The society as a Mesa model: its set-up, its step, and Mesa's objects."""
