"""Do the slow things once, before the first visitor comes."""

import gc

from lagado.dashboard.session import Session
from lagado.experiment.runner import run


def warm_up() -> None:
    """Compile or load the compiled code, and prepare the lessons."""
    session = Session()
    for lesson in session.society.lessons:
        session.handle("teach", lesson.name)
    for request in (("select", 0), ("advance", 1), ("show", "reader")):
        session.handle(*request)
    run({"agents": 2, "trials": 2}, workers=1, progress=False)
    gc.freeze()  # Looking through numba's objects would stall a frame now and then.
