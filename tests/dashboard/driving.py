"""Work a Session as the page does, with no browser."""

import io
import json
import re
import time
from xml.etree import ElementTree

import pandas as pd

SMALL = {"agents": 8, "steps": 6, "trials": 20, "seed": 3}


def drawn(session, size=(400, 300)):
    """Draw the view, check that it can be sent and is sound SVG, and return its text."""
    slots = [chart["slot"] for chart in session.handle("refresh")["stage"]["charts"]]
    session.handle("resize", dict.fromkeys(slots, size))
    reply = session.handle("refresh")
    json.dumps(reply, allow_nan=False)
    markup = "".join("".join(chart["drawing"]["layers"]) for chart in reply["stage"]["charts"])
    root = ElementTree.fromstring(f"<svg>{markup}</svg>")
    for element in root.iter():
        for name in element.attrib.keys() - {"href"}:
            assert not re.search("nan|inf", element.get(name))
    return " ".join(root.itertext())


def finish(session):
    while (batch := session.handle("refresh")["stage"]["batch"])["running"]:
        time.sleep(0.01)
    return batch


def remark(session, key, text):
    form = session.handle("change", key, text)["panel"]["form"]
    return next(field["remark"] for field in form if field["key"] == key)


def table(session, name):
    return pd.read_csv(io.StringIO(downloaded(session, name)))


def control(session, key):
    return next(field for field in session.handle("refresh")["panel"]["form"] if field["key"] == key)


def downloaded(session, name):
    return session.handle("download", name)["file"]["text"]


def run_batch(session, view):
    """Return all the text that the view then shows."""
    session.handle("show", view)
    assert session.handle("start_batch")["notice"] is None
    return f"{finish(session)['text']} {drawn(session, (900, 300))}"


def swept(session, *arguments):
    session.handle("show", "sweep")
    return session.handle("set_sweep", *arguments)
