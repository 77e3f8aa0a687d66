"""Limits, and the promise that any bytes give a scenario or an InputError."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from files.laputa_samples import SOCIETY, batch
from files.reading import read
from files.test_graph_formats import MIXED
from files.test_tables import NAMED_FORMS, NUMBERED_FORMS
from lagado import InputError
from lagado.scenario import keys_from_upload, limits, load_scenario, make_scenario, to_toml
from lagado.scenario.files.tables.agent_table import with_agent_table

ENTITIES = '<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.net", "*Vertices 999999999999\n", "limit is 1,000,000"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n9999999 9999999 1\n1 2 1\n", "limit is"),
        ("g.csv", "a," * 20_000 + "\n", "limit of 10,000 columns"),
        ("g.csv", "a," * 9_000 + "\n" * 20_000, "100,000,000 cells"),
        ("g.graphml", f"{ENTITIES}<graphml>&b;</graphml>", "entities"),
        ("x.soc", f"{ENTITIES}<SOCIETY_FILE/>", "entities"),
        ("g.gexf", "<gexf>" + "<a>" * 100_000, "nested deeper"),
        ("g.gml", "graph [" + "a [" * 100_000, "nested deeper"),
        ("s.toml", "a = " + "[" * 100_000, "nested deeper"),
        ("s.toml", "a = " + "[" * 60 + "]" * 60, "nested deeper"),
        ("s.toml", "a." * 100_000 + "a = 1", "nested deeper"),
        ("s.toml", "x = {" + "a." * 100_000 + "a = 1}", "nested deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit(name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 250 MB"):
        load_scenario(network=tmp_path / "big.csv")


@pytest.mark.parametrize("limit", ["AGENTS", "LINKS"])
def test_too_many_agents_or_links_in_a_file(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit is 2"):
        read("a b\nb c\nc a\n", f"{limit}.txt")


SAMPLES = [
    *(("x.csv", text) for text in (*NAMED_FORMS.values(), *NUMBERED_FORMS.values(), "a b {'weight': 1}\n")),
    *((f"x.{ending}", text) for ending, text in MIXED.items() for _ in range(3)),
    *[("x.gml", 'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 ] edge [ source 0 target 1 ] ]')] * 3,
    *[("x.soc", SOCIETY), ("x.batch", batch())] * 5,
    *[("x.toml", 'steps = 3\n[[group]]\nname = "g"\n[[agent]]\nname = "a"\ngroup = "g"\nthreshold = 0.5\n')]
    * 3,
]
PIECES = [
    *'\n\t ,;"#%*[]{}<>=-.01aé\0',
    "",
    "NA",
    "1e999",
    "-1",
    "nan",
    "source",
    "weight",
    "threshold",
    "node",
]


@st.composite
def damaged(draw, samples):
    name, text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 5, 20, 1000]))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[end:]
    return name, text.encode()


ANYTHING = st.tuples(
    st.sampled_from(["x.csv", "x.toml", "x.soc", "x"]),
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode()),
)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(damaged(SAMPLES) | ANYTHING)
def test_any_file_gives_a_scenario_that_can_be_saved_or_an_input_error(file):
    try:
        keys = make_scenario(keys_from_upload(*file)).to_keys()
    except InputError:
        return
    assert make_scenario(keys_from_upload("saved.toml", to_toml(keys).encode())).to_keys() == keys


@settings(derandomize=True, deadline=None, max_examples=200)
@given(damaged([("t.csv", 'name,threshold,group\na,0.5,x\nb,"beta(2, 3)",\nc,,y\n')]) | ANYTHING)
def test_any_agent_table_keeps_the_links_or_gives_an_input_error(file):
    network = read("from,to\na,b\n").network
    with contextlib.suppress(InputError):
        roster = with_agent_table(network, *file)
        assert (roster.names[roster.speakers[0]], roster.names[roster.listeners[0]]) == ("a", "b")
