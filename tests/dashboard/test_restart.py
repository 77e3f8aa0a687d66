"""A server that is restarted with other agent classes."""

import pytest

import lagado
from dashboard.driving import SMALL, drawn
from lagado.dashboard import Dashboard
from lagado.dashboard.session import Session


def moody(parameter="mood", **methods):
    return type("Moody", (lagado.Inquirer,), {parameter: lagado.Parameter(0.5), **methods})


def broken(self, *arguments):
    raise KeyError("temper")


@pytest.mark.parametrize(
    ("restarted_with", "missing"),
    [
        (list, "without the kind of agent Moody and the parameter mood"),
        (lambda: [moody("humour")], "without the parameter mood"),
        (lambda: [moody(__init__=broken)], "KeyError: 'temper'"),
    ],
)
def test_the_tab_keeps_its_network_and_settings_and_says_what_is_missing(restarted_with, missing):
    session = Session(SMALL, [moody()])
    session.handle("upload", "ties.csv", False, b"source,target\nAda,Ben\nBen,Cy\n")
    session.handle("change", "agent_class", "Moody")
    session.handle("change", "event", "[[event]]\nstep = 2\nmood = 0.1")
    before = session.handle("change", "mood", "0.9")

    restarted = Session(None, restarted_with())
    after = restarted.handle("open", before["panel"]["link"], before["saved"], 2)
    assert (after["panel"]["names"], after["stage"]["length"]) == (["Ada", "Ben", "Cy"], 6)
    assert missing in after["stage"]["faults"][0] and after["notice"] is None
    assert after["saved"] == before["saved"]
    assert restarted.handle("change", "steps", "4")["stage"]["faults"] == []
    assert restarted.handle("undo")["saved"] == before["saved"]

    mended = Session(None, [moody()])
    assert mended.handle("open", after["panel"]["link"], after["saved"], 0)["stage"]["faults"] == []
    assert drawn(mended) == drawn(session)


def test_an_init_that_raises_leaves_a_page_that_says_so():
    session = Dashboard(agent_class=moody(__init__=broken), **SMALL).session
    assert "KeyError: 'temper'" in session.handle("open", "")["stage"]["faults"][0]
    form = session.handle("change", "agent_class", "Moody")["panel"]["form"]
    assert any("temper" in field["remark"]["text"] for field in form if field["remark"])
