"""Edge lists and matrices, in the forms that programs and people write them."""

import contextlib
import io

import networkx as nx
import numpy as np
import pytest

from files.reading import links, pairs, read, values
from lagado import InputError

NAMED = pairs("Ada>Bo Bo>Cy Cy>Ada Di>Ada")
NUMBERED = pairs("1>2 2>3 3>1 4>1")

NAMED_FORMS = {
    "plain": "source,target\nAda,Bo\nBo,Cy\nCy,Ada\nDi,Ada\n",
    "no header": "Ada,Bo\nBo,Cy\nCy,Ada\nDi,Ada",
    "Excel": "\ufeffsep=;\r\nWho advises whom;;\r\n;;\r\nSOURCE;Target;Weight\r\nAda;Bo;0,5\r\nBo;Cy;1\r\n"
    ";;\r\nCy;Ada;2\r\nDi;Ada;1.200,5\r\nDi;Bo;0,0\r\n",
    "margins": ",,,\n,from,to,\n, Ada , Bo,\n,Bo,Cy,\n,Cy,Ada,\n,Di,Ada,\n",
    "Gephi": "Source,Target,Type,Id,Label,timeset,Weight\n"
    + "".join(f"{a},{b},Directed,{n},,,1.0\n" for n, (a, b) in enumerate(NAMED)),
    "target first": "id,to,from\n0,Bo,Ada\n1,Cy,Bo\n2,Ada,Cy\n3,Ada,Di\n",
    "write.csv": '"","V1","V2"\n"1","Ada","Bo"\n"2","Bo","Cy"\n"3","Cy","Ada"\n"4","Di","Ada"\n',
    "R, own words": '"","who","whom"\n"1","Ada","Bo"\n"2","Bo","Cy"\n"3","Cy","Ada"\n"4","Di","Ada"\n',
    "write.table": '"from" "to"\n"1" "Ada" "Bo"\n"2" "Bo" "Cy"\n"3" "Cy" "Ada"\n"4" "Di" "Ada"\n',
    "write.table, V": '"V1" "V2"\n"1" "Ada" "Bo"\n"2" "Bo" "Cy"\n"3" "Cy" "Ada"\n"4" "Di" "Ada"\n',
    "paired words": "person1,person2\nAda,Bo\nBo,Cy\nCy,Ada\nDi,Ada\n",
    "own words": "mentor,pupil,hours\nAda,Bo,1\nBo,Cy,2\nCy,Ada,1\nDi,Ada,1\n",
    "ends last": "year,exporter,importer\n1990,Ada,Bo\n1990,Bo,Cy\n1991,Cy,Ada\n1992,Di,Ada\n",
    "dated": "when,caller,callee\n1/2/20,Ada,Bo\n2/2/20,Bo,Cy\n3/2/20,Cy,Ada\n4/2/20,Di,Ada\n",
    "dated, no header": "1/2/20,Ada,Bo\n2/2/20,Bo,Cy\n3/2/20,Cy,Ada\n4/2/20,Di,Ada\n",
    "another type": "from,to,type\nAda,Bo,director\nBo,Cy,mutual friend\nCy,Ada,kin\nDi,Ada,kin\n",
    "a verb between": "Ada asks Bo\nBo asks Cy\nCy asks Ada\nDi asks Ada\n",
    "white space": "# advice\nAda  Bo\nBo\tCy # a remark\n\n Cy Ada\n#Di Bo\nDi Ada\n",
    "title in words": "Who advises whom here\nsource target\nAda Bo\nBo Cy\nCy Ada\nDi Ada\n",
    "another source": "source,from,to\nweb,Ada,Bo\nweb,Bo,Cy\nmail,Cy,Ada\nweb,Di,Ada\n",
    "time 0": "source,target,time\nAda,Bo,0\nBo,Cy,1\nCy,Ada,2\nDi,Ada,3\n",
    "true and false": "from,to,advice_tie\nAda,Bo,TRUE\nBo,Cy,TRUE\nCy,Ada,TRUE\nDi,Ada,TRUE\nDi,Bo,FALSE\n",
    "joined files": "source,target\nAda,Bo\nBo,Cy\nsource,target\nCy,Ada\nDi,Ada\n",
    "matrix": ",Ada,Bo,Cy,Di\nAda,0,1,0,0\nBo,0,0,1,0\nCy,1,0,0,0\nDi,1,0,0,0\n",
    "matrix, Gephi": ";Ada;Bo;Cy;Di\nAda;0;1.0;0;0\nBo;0;0;1.0;0\nCy;1.0;0;0;0\nDi;1.0;0;0;0\n",
    "matrix, by hand": "Advice,,,,\nFrom / to,Ada,Bo,Cy,Di\nAda,x,1,,\nBo,,x,1,\nCy,1,,x,\nDi,1,,,x\n",
    "matrix, other order": "ID,Di,Cy,Bo,Ada\nAda,0,0,1,0\nBo,0,1,0,0\nCy,0,0,0,1\nDi,0,0,0,1\n",
    "matrix, write.table": '"Ada" "Bo" "Cy" "Di"\n'
    '"Ada" NA 1 0 0\n"Bo" 0 NA 1 0\n"Cy" 1 0 NA 0\n"Di" 1 0 0 NA\n',
    "matrix, top labels": "Ada,Bo,Cy,Di\n0,1,0,0\n0,0,1,0\n1,0,0,0\n1,0,0,0\n",
    "matrix, side labels": "Ada,0,1,0,0\nBo,0,0,1,0\nCy,1,0,0,0\nDi,1,0,0,0\n",
    "matrix, numbered rows": ",Ada,Bo,Cy,Di\n0,0,1,0,0\n1,0,0,1,0\n2,1,0,0,0\n3,1,0,0,0\n",
    "matrix, numbered columns": ",1,2,3,4\nAda,0,1,0,0\nBo,0,0,1,0\nCy,1,0,0,0\nDi,1,0,0,0\n",
}
NUMBERED_FORMS = {
    "bare": "1 2\n2 3\n3 1\n4 1\n",
    "SNAP": "# Directed graph: x.txt\n# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n4\t1\n",
    "KONECT": "% asym positive\n% 5 4 4\n1 2 1 900\n2 3 4 901\n3 1 1 902\n4 1 1 903\n4 1 1 904\n",
    "graph-tool": "# source, target, weight\n1,2,1\n2,3,1\n3,1,1\n4,1,1\n4,2,0\n",
    "Matrix Market": "%%MatrixMarket matrix coordinate pattern general\n4 4 4\n1 2\n2 3\n3 1\n4 1\n",
    "own words": "citing,cited\n1,2\n2,3\n3,1\n4,1\n",
    "contacts": "t i j\n20 1 2\n40 2 3\n60 3 1\n80 4 1\n",
    "title in words": "Who advises whom in 2020\n\n1 2\n2 3\n3 1\n4 1\n",
    "title with a year": "Who advises whom in 2020\n1 2\n2 3\n3 1\n4 1\n",
    "paired words": "node1,node2,count\n1,2,1\n2,3,2\n3,1,1\n4,1,1\n",
    "pandas": ",0,1\n0,1,2\n1,2,3\n2,3,1\n3,4,1\n",
    "write.table": '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 3 1\n"4" 4 1\n',
    "matrix": "0 1 0 0\n0 0 1 0\n1 0 0 0\n1 0 0 0\n",
    "matrix, write.csv": '"","V1","V2","V3","V4"\n"1",0,1,0,0\n"2",0,0,1,0\n"3",1,0,0,0\n"4",1,0,0,0\n',
    "matrix, read.csv": '"","X1","X2","X3","X4"\n"1",0,1,0,0\n"2",0,0,1,0\n"3",1,0,0,0\n"4",1,0,0,0\n',
    "matrix, write.table": '"1" "2" "3" "4"\n"1" 0 1 0 0\n"2" 0 0 1 0\n"3" 1 0 0 0\n"4" 1 0 0 0\n',
    "matrix, top labels": "1,2,3,4\n0,1,0,0\n0,0,1,0\n1,0,0,0\n1,0,0,0\n",
    "matrix, 0 in the corner": "0,1,2,3,4\n1,0,1,0,0\n2,0,0,1,0\n3,1,0,0,0\n4,1,0,0,0\n",
}


@pytest.mark.parametrize("form", NAMED_FORMS)
def test_named_agents_in_each_form(form):
    assert links(read(NAMED_FORMS[form])) == NAMED


@pytest.mark.parametrize("form", NUMBERED_FORMS)
def test_numbered_agents_in_each_form(form):
    assert links(read(NUMBERED_FORMS[form])) == NUMBERED


@pytest.mark.parametrize("size", [3, 4, 5, 6, 30])
def test_what_networkx_pandas_and_numpy_write(size):
    graph = nx.gnp_random_graph(size, 0.5, seed=size, directed=True)
    nx.add_cycle(graph, graph)
    expected = {(str(a), str(b)) for a, b in graph.edges}
    for data in (True, False):
        assert links(read("\n".join(nx.generate_edgelist(graph, data=data)))) == expected
    for index in (True, False):
        assert links(read(nx.to_pandas_edgelist(graph).to_csv(index=index))) == expected
        assert links(read(nx.to_pandas_adjacency(graph).to_csv(index=index))) == expected
    np.savetxt(text := io.StringIO(), nx.to_numpy_array(graph))
    assert links(read(text.getvalue())) == {(str(a + 1), str(b + 1)) for a, b in graph.edges}


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Type\n1,2,Undirected\n2,3,Undirected\n",
        "% sym unweighted\n1 2\n2 3\n",
        "# Undirected graph: x.txt\n1\t2\n2\t3\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
        ",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n",
        ",1,2,3\n1,0,,\n2,1,0,\n3,0,1,0\n",
    ],
)
def test_a_file_can_say_that_it_is_undirected(text):
    scenario = read(text)
    assert links(scenario) == pairs("1>2 2>1 2>3 3>2")
    assert "undirected" in scenario.notes[0]


def test_small_tables_of_ids_are_told_apart():
    assert links(read(",V1,V2\n1,107,100\n2,114,107\n")) == pairs("107>100 114>107")
    assert links(read("100,107,114\n0,2,0\n0,0,1\n0,0,0\n")) == pairs("100>107 107>114")


def test_small_weights_with_no_header_are_not_taken_for_agents():
    graph = nx.circulant_graph(20, [1, 2])
    scenario = read("".join(f"{a} {b} {1 + a % 3}\n" for a, b in graph.edges))
    assert links(scenario) == {(str(a), str(b)) for a, b in graph.edges}
    assert "ignored 'column 3'" in scenario.notes[0]


@pytest.mark.parametrize("seed", range(20))
def test_columns_with_no_known_headings_give_the_right_links_or_none(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(10, 60))
    edges = list(nx.gnm_random_graph(size, 2 * size, seed=seed, directed=True).edges)
    for form in ("{a} {b} {small}", "{time} {a} {b}", "{small} {a} {b}", "{a} {b} {time}"):
        rows = (form.format(a=a, b=b, small=1 + n % 3, time=20 * n + 20) for n, (a, b) in enumerate(edges))
        with contextlib.suppress(InputError):
            assert links(read("\n".join(rows))) == {(str(a), str(b)) for a, b in edges}
    with pytest.raises(InputError, match="agent_table"):
        read("".join(f"{agent} {rng.integers(1, 5)}\n" for agent in range(size)))


def test_names_are_kept_as_typed():
    scenario = read('source,target\nNA,007\n7,Zoë\n"King, Ada",null\n"#ai",1e3\nO\'Neil,C#\nnull,NA\n')
    assert scenario.network.names == (
        "NA",
        "007",
        "7",
        "Zoë",
        "King, Ada",
        "null",
        "#ai",
        "1e3",
        "O'Neil",
        "C#",
    )


def test_names_that_differ_invisibly_are_one_and_other_twins_are_pointed_out():
    scenario = read("source,target\nZoë,Ada King\nAda\xa0King,Zoe\u0308\nZOË,Zoë\n")
    assert scenario.network.names == ("Zoë", "Ada King", "ZOË")
    assert "look alike, such as 'Zoë', 'ZOË'" in scenario.notes[0]


def test_one_line_says_what_was_read_and_dropped():
    scenario = read("source,target,weight,colour\na,b,1,red\na,b,2,red\nb,b,1,red\nb,c,0,red\nb,a,-1,red\n")
    assert scenario.notes == (
        "Read network.csv as an edge list: 3 agents, 2 links, directed; dropped 1 pair with weight 0; "
        "dropped 1 self-link; merged 1 repeat; kept 1 tie of negative weight; ignored 'colour'.",
    )


def test_columns_named_like_keys_set_the_links_values():
    scenario = read(
        'from;to;Threshold;Communication Trust\na;b;0,7;"beta(2, 3)"\nb;c;;NA\nb;c;90%;\nc;a;;0.6\n'
    )
    assert values(scenario, "link", "threshold") == {"a>b": 0.7, "b>c": 0.9}
    assert values(scenario, "link", "communication_trust") == {"a>b": "beta(2, 3)", "c>a": 0.6}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("source,target\n", "gives no links"),
        ("hero,friend\nAda,Bo\nBo,Cy\n", "line 1: 'hero' and 'friend' could be headings or two agents"),
        ("1 2 1\n2 3 1\n3 1 1\n", "could be a matrix or an edge list"),
        ("from to\n1 2 5\n2 3 1\n", "one cell fewer"),
        ("source,target\na,b\n\nc,\n", "line 4: the target is empty"),
        ("source,target\na,b\nKing, Ada,b\nb,a\n", "line 3 has more cells"),
        ("source,target,weight\na,b,strong\n", "line 2: weight: expected a number"),
        ("source,target,threshold\na,b,0.7\nb,a,7\n", "line 3: threshold: must be from 0 to 1"),
        ("source,target,threshold\na,b,0.7\na,b,0.8\n", "line 3: it repeats line 2 with another threshold"),
        ("source,target,treshold\na,b,0.7\n", "to threshold if you mean that"),
        ("source,target,starting_belief\na,b,0.7\n", "agent_table"),
        ("source,target,type\na,b,Directed\nb,c,Undirceted\n", "line 3: type must be"),
        ("source,target\n#ai,b\nb,c\n", "could be a comment or a row"),
        ("source,target\n1,2.0\n2,1.0\n", "is also written"),
        ('source,target\n"a,b\nc,d\n', "never closed"),
        ('source,target\n"a,b\nc",d\ne,f\n', "Check its quotes"),
        ("ego,alter,friend,advice\n1,2,1,0\n2,1,0,1\n", "'friend' is 0 in some rows"),
        ("ego,alter,friend_tie,advice_tie\n1,2,1,0\n2,1,0,1\n", "'friend_tie' is 0 in some rows"),
        ("from,to,asks\na,b,TRUE\nb,a,FALSE\n", "'asks' is 0 in some rows"),
        ("a b 1\nb c 0\n", "'column 3' is 0 in some rows"),
        ("1 2 1\n2 3 1\n3 1 2\n4 1 1\n", "It starts '1 2 1' / '2 3 1' / '3 1 2'.*columns = "),
        ("V1,V2,V3\n1,2,3\n2,3,1\n3,1,2\n4,1,2\n", "for nominations"),
        ("name,age\nAda,31\nBo,44\n", "agent_table"),
        ("Ada,31\nBo,44\nCy,31\n", "agent_table"),
        ("id,name,form\n1,Ada,1\n2,Bo,1\n3,Cy,2\n4,Di,2\n5,Ed,1\n", "agent_table"),
        ("name,siblings,pets\nAda,1,2\nBo,2,3\nCy,3,1\n", "agent_table"),
        ("id,siblings,pets\n101,1,2\n102,2,3\n103,3,1\n104,1,1\n", "agent_table"),
        (",e1,e2\n1,1,0\n2,0,1\n3,1,1\n4,0,1\n", "which columns"),
        ("source,weight\na,1\nb,2\n", "which columns"),
        ("Cy,,Ada,Bo\n0,Ada,0,1\n1,Bo,0,0\n0,Cy,1,0\n", "same labels on its rows"),
        ("a b c\nb c\nc a\nd a\n", "line 2 has fewer cells"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "two kinds of node"),
        ("0 1 1\n1 0 0\n1 1 0\n0 0 1\n0 1 0\n", "same labels on its rows"),
        (",e1,e2,e3\nAda,1,0,1\nBo,0,1,1\n", "matrix"),
        (",Ada,Bo,Cy\nAda,0,1,0\nBo,0,0,1\nCi,1,0,0\n", "'Cy' has no row"),
        (",Ada,Bo,Cy\nAda,0,1,0\nBo,0,0,one\nCy,1,0,0\n", "line 3: expected a number in the matrix"),
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", "seems to hold sums"),
        ("DL n=3\nformat = fullmatrix\ndata:\n0 1 0\n0 0 1\n1 0 0\n", "UCINET"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
