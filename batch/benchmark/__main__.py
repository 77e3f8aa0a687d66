"""Every benchmark, or those named: python batch/benchmark [SUBJECT]..."""

import importlib
import sys

SUBJECTS = (
    "trials",
    "memory",
    "records",
    "drivers",
    "responding",
    "startup",
    "deception",
    "files",
    "dashboard",
    "phones",
)

if __name__ == "__main__":
    for subject in sys.argv[1:] or SUBJECTS:
        print(f"\n== {subject}")
        importlib.import_module(subject).main()
