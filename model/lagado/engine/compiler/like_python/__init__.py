"""Compile a user's method so that it gives what Python would, or does not run.

numba reads the bytecode, but none of its own operations is used. Each is replaced by one from a list:

    numbers.py       arithmetic, and the functions of `math` and NumPy
    sequences.py     tables, ranges, lists and an agent's sources
    library.py       `sum`, `min` and the like, written in Python

A method that needs anything else runs in Python. Where a listed operation would raise in Python, or cannot be
sure of Python's answer, it gives up: it raises, and that one trial is played in Python.
"""
