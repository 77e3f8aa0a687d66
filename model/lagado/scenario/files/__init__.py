"""Readers for the files that users bring. They take bytes; only `disk` opens a file."""
