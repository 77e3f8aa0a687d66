"""Experiments: many trials of many cells, run, saved and summarised."""
