"""A network in a table: tell a matrix from an edge list, and find the edge list's header and ends."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from lagado.errors import InputError, quoted
from lagado.scenario.classes import link_parsers
from lagado.scenario.files.tables.columns import UNSAID, ColumnChoice, UnclearColumns
from lagado.scenario.files.tables.delimited import read_grid
from lagado.scenario.files.tables.edge_list import edge_list, matrix_market, networkx_edge_list
from lagado.scenario.files.tables.grid import NAME_HEADINGS, Grid, Texts, are_numbers, is_row_numbers
from lagado.scenario.files.tables.matrix import read_matrix
from lagado.scenario.networks.cells import as_key, is_missing, is_weight, number_in
from lagado.scenario.networks.raw_network import RawNetwork
from lagado.scenario.notes import listed

_ENDS = {
    **{"source": "target", "from": "to", "src": "dst", "sender": "receiver"},
    **{"speaker": "listener", "ego": "alter", "origin": "destination"},
}
_END = r"(node_?)?({})_?(node|vertex|user)?_?(id|name|label)?"
_SOURCE = re.compile(_END.format("|".join(_ENDS)))
_TARGET = re.compile(_END.format("|".join([*_ENDS.values(), "tgt", "trg", "dest", "recipient"])))
_NUMBERED_END = re.compile(r"(vertex|node|actor|person)_?(\d+)")
# The first two headings, such as node1,node2 or name_a,name_b, unless a third goes on with the series.
_PAIRED_HEADINGS = re.compile(r"(([^\d,]+)1,\2[2](?!,\2[3])|([^,]+_)a,\3b(?!,\3c)|i,j|u,v)(,|$)")
_FIXES_ITS_COLUMNS = re.compile(r"%\s*a?sym\b|%+matrixmarket")  # KONECT's and Matrix Market's first line


def read_table(text: str, columns: ColumnChoice) -> RawNetwork:
    if columns == UNSAID and re.match(r"(#.*\n|\n)*+\S+ \S+ \{.*\}$", text, re.MULTILINE):
        return networkx_edge_list(text)
    return _network(read_grid(text), columns)


def read_workbook(name: str, data: bytes, columns: ColumnChoice) -> tuple[str, RawNetwork]:
    """What to call the sheet that was read, and its network."""
    from lagado.scenario.files.tables.workbook import Workbook

    book = Workbook(data)
    title, grid = book.chosen(columns.sheet, partial(_holds_links, columns), _sheet_advice)
    try:
        return book.called(name, title), _network(grid, columns)
    except InputError as error:
        if len(book.titles) == 1 or columns.sheet is not None:
            raise
        advice = _sheet_advice(next(other for other in reversed(book.titles) if other != title))
        sheets = f"That is the sheet {quoted(title)}, of {listed(book.titles)}."
        if isinstance(error, UnclearColumns):
            raise UnclearColumns(f"{error.cause} {sheets}", f"{advice} {error.advice}") from None
        raise UnclearColumns(f"{error} {sheets}", advice) from None


def _sheet_advice(title: str) -> str:
    return f'Choose the sheet, as in columns = {{sheet = "{title}"}}.'


def _holds_links(columns: ColumnChoice, grid: Grid) -> bool:
    """Whether it has an edge list's header, a matrix's shape, or two columns of much the same names."""
    if known_header(grid, columns):
        return True
    if _headings(columns):
        return False
    grid = grid.below_title()
    try:
        if read_matrix(grid):
            return True
    except InputError:  # A matrix with a fault must not give way to another sheet.
        return are_numbers(grid.cells) or not set(grid.cells[0, 1:]).isdisjoint(grid.cells[:, 0])
    sources, *others = (set(column) - {""} for column in grid.cells.T)
    return any(2 * len(sources & targets) > len(sources | targets) for targets in others)


def _headings(columns: ColumnChoice) -> set[str]:
    return {as_key(column) for _, column in columns.roles if isinstance(column, str)}


def known_header(grid: Grid, columns: ColumnChoice = UNSAID) -> Grid | None:
    """The grid from its header down, if that has the headings that were given, or well-known ones."""
    if headings := _headings(columns):
        return grid.from_header(lambda row: headings <= set(map(as_key, row)))
    if headed := grid.from_header(_named_ends):
        return headed
    headed = grid.from_header(_numbered_ends)
    if headed and not any(map(_NUMBERED_END.fullmatch, map(as_key, set(headed.cells[1:].flat)))):
        return headed  # Its agents are not themselves called node1, node2…
    return None


def likely_header(grid: Grid) -> tuple[list[str], Grid]:
    """For a preview: a first row that could be a header is shown as one."""
    headed = known_header(grid)
    grid = headed or grid.below_title()
    with suppress(UnclearColumns):
        if not headed and not _has_header(grid):
            return [""] * len(grid.positions), grid
    with suppress(InputError):
        return grid.split_header()
    return list(grid.cells[0]), grid.rows(slice(1, None))


def _network(grid: Grid, columns: ColumnChoice) -> RawNetwork:
    if headed := known_header(grid, columns):
        return _links(*headed.split_header(), columns)
    grid = grid.below_title()
    width = grid.cells.shape[1]
    if headings := _headings(columns):
        raise UnclearColumns(f"no row at its top has the headings {listed(sorted(headings))}. {grid.start}")
    if width < 2 or "source" not in dict(columns.roles):  # Any column may then help to tell the ends.
        grid.refuse_bare_formulas()
    if width < 2 and grid.row_word == "row":  # A spreadsheet may open a CSV file as one column.
        lines = read_grid("\n".join(grid.cells[:, 0].tolist()))
        if lines.separator != " " and known_header(lines):
            return _network(lines, columns)
    if width < 2:
        is_text = grid.row_word == "line"
        apart = "with a comma, semicolon, tab or space between" if is_text else "each in its own cell"
        raise InputError(f"{grid.place(0)}: expected two names, {apart}.")
    banner = grid.comments[0].lower() if grid.comments else ""
    if re.match(r"%\s*bip\b", banner):
        raise InputError(
            "it links two kinds of node, numbered alike (KONECT's bip). Project it onto one kind."
        )
    if not columns.roles and _FIXES_ITS_COLUMNS.match(banner):
        header = ["source", "target", "weight", *[""] * width][:width]
        return matrix_market(header, grid) if "matrixmarket" in banner else _links(header, grid, columns)
    if not columns.roles and (network := read_matrix(grid)):
        if columns.split is not None or columns.nobody is not None:
            raise InputError("it is a matrix, so split and nobody have no effect. Remove them from columns.")
        return network
    if _has_header(grid):
        return _links(*grid.split_header(), columns)
    if not columns.roles:
        _check_bare_rows(grid)
    return _links([""] * width, grid, columns)


def _links(header: list[str], body: Grid, columns: ColumnChoice) -> RawNetwork:
    """The ends are those that `columns` gives, or else those with known headings, or else the plain ones."""
    roles = {body.find_column(header, column): role for role, column in columns.roles}
    if len(roles) < len(columns.roles):
        raise InputError("columns names one column twice. Give each role its own.")
    given = sorted(roles, key=lambda column: roles[column] != "source")
    ends = [column for column in given if roles[column] in ("source", "target")]
    ends = ends or _named_ends(header) or _numbered_ends(header)
    remarks = []
    if not ends:
        ends = _plain_ends(header, body)
        if any(header) or len(header) > 2:
            source, target = (quoted(body.heading(header, end)) for end in ends)
            remarks.append(f"took links to run from {source} to {target}")
    network = edge_list(header, body, ends, roles, columns)
    network.remarks += remarks
    return network


def _named_ends(header: Sequence[str]) -> list[int]:
    keys = [as_key(heading) for heading in header]
    sources, targets = ([n for n, key in enumerate(keys) if end.fullmatch(key)] for end in (_SOURCE, _TARGET))
    for source in sources:  # in source,from,to the first is no end
        partner = re.sub("|".join(_ENDS), lambda word: _ENDS[word[0]], keys[source], count=1)
        if partner in keys:
            return [source, keys.index(partner)]
    return [sources[0], targets[0]] if sources and targets else []


def _numbered_ends(header: Sequence[str]) -> list[int]:
    """NodeXL's Vertex 1 and Vertex 2, and their like."""
    found = {match[2]: n for n, cell in enumerate(header) if (match := _NUMBERED_END.fullmatch(as_key(cell)))}
    return [found["1"], found["2"]] if found.keys() == {"1", "2"} else []


def _plain_ends(header: list[str], body: Grid) -> list[int]:
    """The only two columns that could hold names, or else the only two that share any."""
    if _PAIRED_HEADINGS.match(",".join(header).lower()):
        return [0, 1]
    names = {
        column: set(body.cells[:, column]) - {""}
        for column, heading in enumerate(header)
        if not is_weight(heading) and as_key(heading) not in link_parsers()
    }
    if any(header) and not header[0] and is_row_numbers(body.cells[:, 0]):
        del names[0]
    if not any(header) and 2 * (shared := len(names[0] & names[1])) > len(names[0] | names[1]):
        # A few small weights are bound to be the numbers of some agents too.
        names = {column: found for column, found in names.items() if 4 * len(found) > shared}
    ends = list(names)
    if len(ends) != 2:
        uses = Counter(name for column in names.values() for name in column)
        ends = [column for column in names if any(uses[name] > 1 for name in names[column])]
    if len(ends) == 2 and not _describes_agents(header, body, names, ends):
        return ends
    raise UnclearColumns(
        f"it is unclear which columns hold the links. {body.start}",
        "Head the ends source and target, or give "
        "their headings or positions, as in columns = {source = 1, target = 2}; for nominations, "
        "target = [2, 3]. A matrix needs the same labels on its rows and columns. A table of agents goes in "
        "agent_table.",
    )


def _describes_agents(header: list[str], body: Grid, names: dict[int, set[str]], ends: list[int]) -> bool:
    """Whether it seems to have a row for each agent, so that the `ends` hold ages or answers, not names."""
    first, (sources, targets), rows = min(names), (names[end] for end in ends), len(body.cells)
    if rows > 2 and sources | targets <= {"0", "1"}:
        return True
    if len(names[first]) < rows or rows + any(header) < 3:
        return False
    if first in ends:  # In a network, most sources are targets too.
        return len(sources - targets) > max(1, rows / 3)
    return as_key(header[first]) in NAME_HEADINGS or not _are_numbers_or_dates(body.cells[:, first])


def _are_numbers_or_dates(cells: Texts) -> bool:
    return are_numbers(cells) or all(cell[:1].isdigit() for cell in cells)


def _has_header(grid: Grid) -> bool:
    """Whether a first row with no known headings is a header all the same."""
    first, rest = grid.cells[0], grid.cells[1:]
    if not len(rest):
        return False
    if grid.header_rows > 1 or (first[0] == "" and is_row_numbers(rest[:, 0])):
        return True
    new = {cell for cell in set(first).difference(rest.flat) if not is_missing(cell)}
    words = [n for n, cell in enumerate(first) if cell in new and not _are_numbers_or_dates(first[n : n + 1])]
    if any(_are_numbers_or_dates(rest[:, column]) for column in words):
        return True
    if len(words) < (first != "").sum():
        return False
    names_look_alike = len(rest[0, 0]) == 1 or rest[0, 0][-1:].isdigit()  # as k does to i, and n3 to n1
    if _PAIRED_HEADINGS.match(",".join(first[:2]).lower()) and not names_look_alike:
        return True
    shown = " and ".join(quoted(first[column]) for column in words[:2])
    raise UnclearColumns(
        f"{grid.place(0)}: {shown} could be headings or two agents. {grid.start}",
        "Head the ends source and target, or give their headings, as in "
        'columns = {source = "pupil", target = ["first", "second"]}.',
    )


def _check_bare_rows(grid: Grid) -> None:
    first, rest = grid.cells[0], grid.cells[1:]
    if list(first[1:2]) == [str(len(rest))] and (number_in(first[0]) or 0) >= len(set(rest[:, :2].flat)) > 0:
        raise InputError(
            f"{grid.place(0)} could be a link, or count the agents and links. "
            "Remove it if it counts them; if not, start the file with the header source and target."
        )
    for row in (grid.cells[:, 2:] == "").any(axis=1).nonzero()[0][:1]:
        raise UnclearColumns(
            f"{grid.place(row)} has fewer cells than others. {grid.start}",
            "Put quotes round names with "
            "spaces. If a row lists several targets, say so, as in columns = {source = 1, target = [2, 3]}.",
        )
