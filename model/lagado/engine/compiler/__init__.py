"""The layer over numba: every extension of it is here."""
