"""Tables as surveys and workbooks give them: lists in cells, codes for nobody, directions and sheets."""

import io
import zipfile

import pytest

from files.reading import links, pairs, values
from files.test_awkward import workbook
from lagado import InputError
from lagado.scenario import keys_from_upload, load_scenario, make_scenario
from lagado.scenario.files.tables.columns import UnclearColumns
from lagado.scenario.files.tables.preview import Preview, preview

PICKS = {"source": 1, "target": [2, 3]}
RING = [["From", "To"], ["Ana", "Ben"], ["Ben", "Cy"], ["Cy", "Ana"]]
PEOPLE = [["Label", "starting_belief"], ["Ana", 0.9], ["Ben", 0.2], ["Cy", 0.4]]
QUALTRICS = "StartDate,Q1,Q2\nStart Date,Who are you?,Whom do you ask?\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(3)) + "\n"
SURVEY_MONKEY = "Respondent ID,Who are you?,Whom do you ask?,\n,Open-Ended Response,First,Second\n"


def read(data, **columns):
    name, data = ("t.csv", data.encode()) if isinstance(data, str) else ("t.xlsx", data)
    return make_scenario(keys_from_upload(name, data, columns))


@pytest.mark.parametrize(
    ("text", "columns", "expected", "alone"),
    [
        ("from,to\nOak,Elm | Fir\nElm,Fir\n", {}, "Oak>Elm Oak>Fir Elm>Fir", ""),
        ("from,to\nElm|Fir,Oak\nElm,Fir\n", {}, "Elm>Oak Fir>Oak Elm>Fir", ""),
        ('from,to\nA,"B;C;"\nB,A;\nC,\n', {}, "A>B A>C B>A", ""),
        ('from,to\nA,"B, C and D"\nB,"A, C"\nC,D\nD,none\n', {}, "A>B A>C A>D B>A B>C C>D", ""),
        ('from,to\nA,"B, Z"\nB,"A, C"\nC,A\n', {}, "A>B A>Z B>A B>C C>A", ""),
        ('from,to\nA,"B\nC"\nB,C\n', {}, "A>B A>C B>C", ""),
        ("from,to\n1,2 3\n2,3\n", {}, "1>2 1>3 2>3", ""),
        ('from,to\nA,"Y, Z"\n', {"split": ","}, "A>Y A>Z", ""),
        ("from,to\nC,C++\nA,N/A\nN,C\n", {}, "C>C++ N>C", "A"),
        ("from,to\nA,B\nC,NA\nNA,NA\n", {}, "A>B", "C"),
        ("from,to\nA,NA\nNA,B\n", {}, "A>NA NA>B", ""),
        ("from,to\nA,NA\n", {"nobody": []}, "A>NA", ""),
        ("from,to\nNA,A\nB,C\n", {"nobody": "NA"}, "B>C", "A"),
        ("from,to\n1,0\n2,0\n3,-1\n", {}, "1>0 2>0", "3"),
        ("id,a,b\n1,2,-9\n2,−9,0\n3,0,0\n", PICKS, "1>2", "3"),
        ("id,a,b\n0,1,2\n1,0,-9\n2,0,\n", PICKS, "0>1 0>2 1>0 2>0", ""),
        ("id,a,b\n1,2,99\n2,1,99\n", PICKS | {"nobody": [99]}, "1>2 2>1", ""),
        ("id,a\n1,2\n2,NA\n3,0\n4,\n", {"source": 1, "target": [2]}, "1>2", "3 4"),
        ("from,to,Type,Direction\nA,B,kin,both\nB,C,mutual,one-way\nC,D,kin,\n", {}, "A>B B>A B>C C>D", ""),
        ("from,to,directed\nA,B,FALSE\nB,C,TRUE\n", {}, "A>B B>A B>C", ""),
        ("from,to,mutual\nA,B,1\nB,C,0\n", {}, "A>B B>A B>C", ""),
        (",,Looks,More\nVertex 1,Vertex 2,Color,ID\n1,2,,3\n2,3,,4\n", {}, "1>2 2>3", ""),
        ("from,to\nA,\"['B', 'C']\"\nB,['A']\nD,[]\n", {}, "A>B A>C B>A", "D"),
        ('from,to\nA,"c(""B"", ""C"")"\nB,A\nD,character(0)\n', {}, "A>B A>C B>A", "D"),
        ("from,to\n[1],[2]\n[2],[deleted]\n", {}, "[1]>[2] [2]>[deleted]", ""),
        ('from,to\nA,"B, C, and D"\nB,C\nD,A\n', {}, "A>B A>C A>D B>C D>A", ""),
        ("from,to\nA,B;C;\nB,Z;\nC,X;Y;\n", {}, "A>B A>C B>Z C>X C>Y", ""),
        ("from,to\nR,R&D\nD,B&Q\nA&E,R\n", {}, "R>R&D D>B&Q A&E>R", ""),
        ("from,to\nA,B\nC,0\n", {}, "A>B", "C"),
        ("id,a,b\n1,2,.\n2,.a,.b\n", PICKS, "1>2", ""),
        ("sent,from,to\nMay,A,B\nJune,,\n", {}, "A>B", ""),
        ("Vertex 1,Vertex 2,Visibility\nA,B,\nB,C,Skip\nC,A,Hide\n", {}, "A>B C>A", ""),
        ("from,to,Directed?\nA,B,N\nB,C,Y\n", {}, "A>B B>A B>C", ""),
        ("from,to,mutual\nA,B,x\nB,C,\n", {}, "A>B B>A B>C", ""),
        ("from,to,type\nA,B,two-way\nB,C,one-way\n", {}, "A>B B>A B>C", ""),
        (QUALTRICS + IMPORT_IDS + "May,A,B\n", {"source": "Q1", "target": "Q2"}, "A>B", ""),
        (QUALTRICS + IMPORT_IDS + "May,A,B\n", {"source": "Who are you?", "target": 3}, "A>B", ""),
        (QUALTRICS + "May,A,B\n", {"source": 2, "target": 3}, "A>B", ""),
        (SURVEY_MONKEY + "71,A,B,C\n", {"source": 2, "target": [3, 4]}, "A>B A>C", ""),
        (workbook(A=[["from", "to"], ["A", "B_x000D_\nC"], ["B", "C"]]), {}, "A>B A>C B>C", ""),
        (workbook(A=[["from;to"], ["A;B"]]), {}, "A>B", ""),
        (workbook(P=[["id", "age", "year"], [1, 9, 3], [2, 9, 3], [3, 8, 2]], A=RING[:2]), {}, "Ana>Ben", ""),
        ("node1,node2\nnode2,node3\nnode3,node1\n", {}, "node1>node2 node2>node3 node3>node1", ""),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_whom_the_cells_name(text, columns, expected, alone):
    scenario = read(text, **columns)
    assert links(scenario) == pairs(expected)
    assert set(scenario.network.names) == {*alone.split(), *expected.replace(">", " ").split()}


def test_a_name_may_hold_a_comma():
    scenario = read('from,to\nAl,"Smith, Jo"\n"Lee, Al",Al\n"Smith, Jo","Lee, Al; Al"\n')
    assert scenario.network.names == ("Al", "Smith, Jo", "Lee, Al")
    assert len(links(scenario)) == 4


def test_a_form_may_list_names_that_hold_commas():
    scenario = read('from,to\n"Smith, Jo","Lee, Al, Wu, Di"\n"Lee, Al","Wu, Di"\n')
    assert scenario.network.names == ("Smith, Jo", "Lee, Al", "Wu, Di")
    assert len(links(scenario)) == 3


def test_each_name_in_a_cell_takes_the_rows_values():
    scenario = read("from,to,threshold\nA,B|C,0.7\nB,C,0.8\n")
    assert values(scenario, "link", "threshold") == {"A>B": 0.7, "A>C": 0.7, "B>C": 0.8}


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ('from,to\nA,"B, Z"\nB,A\n', {}, "line 2: 'B, Z' could be one name or several"),
        ('from,to\nA,"B, C"\nB,C\nC,"Y, Z"\n', {}, "line 4: 'Y, Z' could be one name or several"),
        ("from,to\nA,B C\nB,C\n", {}, 'split = " "'),
        ("from,to\nA,X;Y\nB,Y;A\n", {}, "line 3: 'Y;A' could be one name or several"),
        ('from,to\nA,"X, Y"\nB,"A, B, Z"\n', {}, "line 3: 'A, B, Z' could be one name or several"),
        (",A,B,C\nA,0,1,0\nB,-9,-9,-9\nC,1,0,0\n", {}, "-9 could be a tie's weight, or a survey's code"),
        (workbook(A=[["=B!A1", "=B!B1"]], B=RING), {}, "formula in A1 of the sheet 'A'"),
        ("from,to\nNA,B\nB,C\n", {}, "'NA' could be a name or mean nobody"),
        ("from,to\n1,NA\nNA,2\n", {}, "'NA' could be a name or mean nobody"),
        ("id,a,b\n1,2,99\n2,1,99\n", PICKS, "'99' could be a name or mean nobody"),
        ("from,to\nA,#REF!\n", {}, "line 2: #REF! is a formula's error"),
        ("from,to,direction\nA,B,in\n", {}, "line 2: direction must be"),
        ("from,to\nA,B\n", {"sheet": "S"}, "not a workbook"),
        (workbook(A=RING), {"sheet": "B"}, "no sheet 'B'"),
        (workbook(P=PEOPLE, A=RING, B=RING), {}, "any of the sheets 'A', 'B'"),
        (workbook(A=[*RING, ["Di"]], B=RING), {}, "row 5: the target is empty.*sheet 'A'"),
        (workbook(A=[["Ana Ben"], ["Ben, Cy"]]), {}, "each in its own cell"),
        (workbook(A=[["from", "to", "weight"], ["a", "b", "=1-1"]]), {}, "formula in C2 .* no stored value"),
        (workbook(A=[["from", "to", "Type"], ["a", "b", "=D1"]]), {}, "formula in C2"),
        (workbook(A=[["from", "to", "Threshold"], ["a", "b", "=D1"]]), {}, "formula in C2"),
        (workbook(A=[["from", "to", "=D1"], ["a", "b", 0]]), {}, "formula in C1"),
        (workbook(A=[["from", "to"], ["a", "b"], ["=B2", "=A2"]]), {}, "formula in A3"),
        (workbook(A=[["from", "to", "calls"], ["a", "b", "=D1"]]), {"weight": "calls"}, "formula in C2"),
        (workbook(A=[["", "a", "b"], ["a", 0, 1], ["b", "=C2", 0]]), {}, "formula in B3"),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_what_is_unclear_is_refused_with_its_cause(text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, **columns)


def test_a_formula_gives_its_stored_value_even_if_that_is_empty():
    unworked = zipfile.ZipFile(io.BytesIO(workbook(A=[["id", "a", "b"], [1, "=1+1", '=""']])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as saved:
        for name in unworked.namelist():
            part = unworked.read(name).replace(b"1+1</f>", b"1+1</f><v>2</v>")
            saved.writestr(name, part.replace(b'<c r="C2"', b'<c r="C2" t="str"'))
    assert links(read(file.getvalue(), **PICKS)) == pairs("1>2")


@pytest.mark.parametrize("columns", [{}, {"source": 1, "target": 2}, {"source": "from", "target": ["to"]}])
def test_a_formula_needs_no_value_in_a_column_that_is_not_read(columns):
    book = workbook(A=[["from", "to", "note"], ["a", "b", "=A2&B2"], ["b", "c", "=A3&B3"]])
    assert links(read(book, **columns)) == pairs("a>b b>c")


def test_a_table_of_agents_needs_values_only_for_names_and_keys(tmp_path):
    def with_agents(*rows):
        (tmp_path / "class.xlsx").write_bytes(workbook(Links=RING, People=list(rows)))
        return load_scenario(tmp_path / "class.xlsx", agent_table={"file": "class.xlsx", "sheet": "People"})

    header = ["pupil", "starting_belief", "age"]
    assert values(with_agents(header, ["Ana", 0.9, "=5+5"]), "agent", "starting_belief") == {"Ana": 0.9}
    for row, cell in ((["Ana", "=1/2", 10], "B2"), (["=Links!A2", 0.9, 10], "A2")):
        with pytest.raises(InputError, match=f"formula in {cell}"):
            with_agents(header, row)


def test_a_sheet_is_found_or_chosen(tmp_path):
    book = workbook(Empty=[], Notes=[["Collected in May"]], People=PEOPLE, Links=RING)
    (path := tmp_path / "class.xlsx").write_bytes(book)
    for table in ("class.xlsx", {"file": "class.xlsx", "sheet": "People"}):
        scenario = load_scenario(path, agent_table=table)
        assert links(scenario) == pairs("Ana>Ben Ben>Cy Cy>Ana")
        assert values(scenario, "agent", "starting_belief") == {"Ana": 0.9, "Ben": 0.2, "Cy": 0.4}
    assert "only 'Links', one of 4 sheets" in scenario.notes[0]
    assert links(read(workbook(A=RING, B=RING[:2]), sheet="B")) == pairs("Ana>Ben")


def test_a_table_of_agents_may_show_that_a_cell_was_a_list(tmp_path):
    (tmp_path / "links.csv").write_text('from,to\nAna,"Ben, Cy"\n')
    (tmp_path / "agents.csv").write_text("name\nAna\nBen\nCy\n")
    with pytest.raises(InputError, match="where the network has one agent, 'Ben, Cy'"):
        load_scenario(tmp_path / "links.csv", agent_table="agents.csv")


@pytest.mark.parametrize(
    "table",
    [
        "ids,grade\n1,9\n2,9\n3,8\n",
        "year,sex,pupil\n2,f,1\n2,m,2\n1,f,3\n",
        '# index, _pos\n1,"a"\n2,"b"\n3,"c"\n',
    ],
)
def test_a_table_of_agents_needs_no_known_heading(tmp_path, table):
    (tmp_path / "links.csv").write_text("from,to\n1,2\n")
    (tmp_path / "agents.csv").write_text(table)
    assert load_scenario(tmp_path / "links.csv", agent_table="agents.csv").network.names == ("1", "2", "3")
    (tmp_path / "agents.csv").write_text(table.partition("\n")[2])
    with pytest.raises(InputError, match="first row could be an agent's"):
        load_scenario(tmp_path / "links.csv", agent_table="agents.csv")


def test_a_preview_gives_what_the_columns_key_takes():
    text = "Survey\npupil,first,second\nAda,Bo,Cy\nBo,Ada,\n"
    with pytest.raises(UnclearColumns):
        read(text)
    (top,) = preview("t.csv", text.encode())
    assert top == Preview(None, ["pupil", "first", "second"], [["Ada", "Bo", "Cy"], ["Bo", "Ada", ""]])
    assert links(read(text, source=top.columns[0], target=top.columns[1:])) == pairs("Ada>Bo Ada>Cy Bo>Ada")
    assert preview("t.txt", b"1 2\n2 3\n")[0].columns == [1, 2]
    assert [(top.sheet, top.columns) for top in preview("t.xlsx", workbook(P=PEOPLE, E=[], L=RING))] == [
        ("P", PEOPLE[0]),
        ("L", RING[0]),
    ]
    assert preview("t.net", b"*Vertices 2\n*Arcs\n1 2\n") == []
