"""The `columns` key."""

import pytest

from files.reading import links, pairs, values
from lagado import InputError
from lagado.scenario import load_scenario

CALLS = "Calls\n\ntimes,callee,caller,weight\n2,b,a,0\n0,c,b,1\n"
PICKS = "pupil,first,second\nAda,Bo,Cy\nBo,,Ada\nCy,Bo,NA\nDi,,\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **columns):
        (tmp_path / "table.csv").write_text(text)
        return load_scenario(network=tmp_path / "table.csv", columns=columns)

    return load


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        (CALLS, {"source": "caller", "target": "callee", "weight": "times"}, "a>b"),
        (CALLS, {"target": 2, "source": 3, "weight": 1}, "a>b"),
        (CALLS, {"source": "Caller", "target": 2}, "b>c"),
        ("from,to,times\na,b,0\nb,c,1\n", {"weight": "times"}, "b>c"),
        ("from,to,times\na,b,0\nb,c,1\n", {"source": 1, "target": 2}, "a>b b>c"),
        ("from,to\na,b\n", {"source": "to", "target": "from"}, "b>a"),
        ("hero,friend\na,b\n", {"source": "hero", "target": "friend"}, "a>b"),
        ("1 2 0\n2 3 1\n3 1 1\n", {"source": 1, "target": 2}, "1>2 2>3 3>1"),
        ("1 2 0\n2 3 1\n3 1 1\n", {"source": 1, "target": 2, "weight": 3}, "2>3 3>1"),
        (",1,,2\n,2,,3\n", {"source": 2, "target": 4}, "1>2 2>3"),
        ("a b c\nb c\nc\n", {"source": 1, "target": [2, 3]}, "a>b a>c b>c"),
    ],
)
def test_headings_or_positions_pick_the_columns(load, text, columns, expected):
    assert links(load(text, **columns)) == pairs(expected)


def test_a_table_of_nominations_keeps_the_pupil_who_names_nobody(load):
    scenario = load(PICKS, source="pupil", target=["first", "second"])
    assert links(scenario) == pairs("Ada>Bo Ada>Cy Bo>Ada Cy>Bo")
    assert scenario.network.names == ("Ada", "Bo", "Cy", "Di")


def test_a_column_can_stand_for_a_key(load):
    scenario = load("source,target,trust\na,b,0.7\n", communication_trust="trust")
    assert values(scenario, "link", "communication_trust") == {"a>b": 0.7}


def test_it_serves_a_scenario_file_and_a_table_that_is_run_by_itself(tmp_path):
    (tmp_path / "t.csv").write_text(PICKS)
    (tmp_path / "s.toml").write_text('network = "t.csv"\ncolumns = {source = 1, target = ["first", 3]}')
    alone = load_scenario(tmp_path / "t.csv", columns={"source": "pupil", "target": [2, 3]})
    assert links(alone) == links(load_scenario(tmp_path / "s.toml")) == pairs("Ada>Bo Ada>Cy Bo>Ada Cy>Bo")


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (PICKS, {"source": "pupil", "target": "frist"}, "headings 'frist', 'pupil'. It starts 'pupil,first"),
        (PICKS, {"source": "pupil", "target": 4}, "nothing in column 4"),
        (PICKS, {"source": "pupil", "target": 1}, "one column twice"),
        (PICKS, {"source": "pupil", "target": 2}, "line 3: the target is empty"),
        (PICKS, {"source": 0, "target": 1}, "position from 1"),
        (PICKS, {"source": 1, "target": []}, "position from 1"),
        (PICKS, {"source": 1}, "both source and target"),
        (PICKS, {"sorce": 1}, "Did you mean 'source'"),
        ("*Vertices 2\n*Arcs\n1 2\n", {"weight": 3}, "Pajek, not a table"),
    ],
)
def test_faults_are_named(load, text, columns, message):
    with pytest.raises(InputError, match=message):
        load(text, **columns)


def test_it_is_refused_where_there_is_no_file():
    with pytest.raises(InputError, match="columns has no effect"):
        load_scenario(network="ring", columns={"source": 1, "target": 2})
