"""Small made-up files of kinds that are easily misread, named KIND.AGENTS.LINKS.ENDING."""

import gzip
import io
import tomllib
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from files.reading import links, pairs, read
from files.test_graph_formats import MIXED
from lagado import InputError
from lagado.scenario import limits, load_scenario
from lagado.scenario.files.decoding import text_of

AWKWARD = Path(__file__).parent / "awkward"


def load(kind, **keys):
    (path,) = (path for path in AWKWARD.glob(f"*/{kind}.*") if path.suffixes[-2] not in (".agents", ".keys"))
    return load_scenario(path, **keys)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        *((kind, "René>Bo Bo>Zoë") for kind in ("packed", "unicodetext", "windows1252", "workbook")),
        *((kind, "Oda>Pim Pim>Ruf") for kind in ("edgedirected", "undeclared", "yedgroup", "timedweight")),
        *((kind, "Ana>Ben Ben>Cy Cy>Ana") for kind in ("cellsresplit", "vertexpair")),
        ("directioncolumn", "Ana>Ben Ben>Ana Ben>Cy Cy>Ben Cy>Di"),
        ("namesincell", "Ana>Ben Ana>Cy Ben>Ana Cy>Ana Cy>Ben Cy>Di Di>Cy"),
        ("secondsheet", "Ana>Ben Ben>Cy Di>Ana"),
        ("nested", "René>Bo Bo>René Bo>Zoë"),
        ("strayspace", "1>2 2>3 3>4 4>5 5>6 6>1"),
        ("timefirst", "71>72 72>73 71>73"),
        ("twomode", "Oda>Choir Choir>Oda Pim>Choir Choir>Pim Pim>Chess Chess>Pim Ruf>Chess Chess>Ruf"),
        ("wrongcolumns", "Oda>Pim Pim>Ruf Ruf>Oda"),
    ],
)
def test_these_are_read(kind, expected):
    scenario = load(kind)
    assert links(scenario) == pairs(expected)
    assert set(scenario.network.names) == {name for link in pairs(expected) for name in link}


@pytest.mark.parametrize("kind", ["idsheader", "onepick", "nobodycode", "rna"])
def test_these_keep_their_agents_with_no_links(kind):
    keys = {"agent_table": "idsheader.4.3.agents.csv"} if kind == "idsheader" else {}
    for path in AWKWARD.glob(f"*/{kind}.*.keys.toml"):
        keys |= tomllib.loads(path.read_text())
    scenario = load(kind, **keys)
    assert list(AWKWARD.glob(f"*/{kind}.{scenario.size.most}.{scenario.most_links}.csv"))


def test_a_table_of_agents_with_its_header_in_a_comment():
    assert links(load("hashtable", agent_table="hashtable.3.2.agents.csv")) == pairs("Oda>Pim Pim>Ruf")


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("adjlist", "for nominations"),
        ("nominations", "for nominations"),
        ("notaweight", "'seconds' is 0 in some rows"),
        ("blanklabel", "line 2: a row has no label"),
        ("countline", "line 1 could be a link, or count"),
        ("localtype", "Directed or Undirected, in English"),
        ("nodetable", "A table of agents goes in agent_table"),
    ],
)
def test_these_are_refused_with_their_cause(kind, message):
    with pytest.raises(InputError, match=message):
        load(kind)


@pytest.mark.parametrize(
    ("kind", "target", "agents", "count"),
    [("adjlist", [2, 3], 4, 5), ("nominations", [2, 3], 5, 10), ("notaweight", 2, 3, 3)],
)
def test_the_mend_that_a_message_gives_works(kind, target, agents, count):
    scenario = load(kind, columns={"source": 1, "target": target})
    assert (scenario.size.most, scenario.most_links) == (agents, count)


NAMES = st.sampled_from(["Ã", "Åsa", "±", "Zoë", "O’Neil", "Þór", "ß", "Ada", "7", "€"])


@settings(derandomize=True, deadline=None)
@given(st.lists(NAMES, min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_each_encoding_gives_the_text_that_was_saved(names, encoding):
    assert text_of(",".join(names).encode(encoding)) == ",".join(names)


@pytest.mark.parametrize("ending", MIXED)
def test_any_format_may_be_packed_or_in_utf_16(ending):
    for data in (gzip.compress(MIXED[ending].encode()), MIXED[ending].encode("utf-16")):
        assert links(read(data, f"g.{ending}")) == pairs("a>b b>c c>b")


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbook_gives_its_first_sheet_and_says_so():
    rows = [["Who asks whom"], [], ["from", "to", "weight"], [1, "King, Ada", 0.5], ["007", 1.0], [1, 2, 0]]
    scenario = read(workbook(Spring=rows, Autumn=[["from", "to"], [8, 9]]), "class.xlsx")
    assert links(scenario) == {("1", "King, Ada"), ("007", "1")}
    assert scenario.notes[0].startswith("Read class.xlsx (only 'Spring', the first of 2 sheets)")


def test_the_limit_on_size_holds_for_what_is_packed(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    for name, data in (("g.gz", gzip.compress(b"a,b\n" * 9000)), ("g.xlsx", workbook(A=[["a" * 20_000]]))):
        assert len(data) < limits.FILE_BYTES
        with pytest.raises(InputError, match="larger than the limit"):
            read(data, name)
