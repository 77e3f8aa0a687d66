"""The class is the society: students play the agents on their phones. docs/teaching.md has the game.

A `Game` is the model, and knows only seats. A `Room` has the students who sit in them.
"""
