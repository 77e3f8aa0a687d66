"""Read and check a table of reports."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.engine.state import NOT_P, SILENT, P
from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.files.decoding import text_of
from lagado.scenario.files.disk import contents
from lagado.scenario.files.tables.delimited import read_grid
from lagado.scenario.networks.cells import as_key, is_missing, key_columns, number_in
from lagado.scenario.networks.roster import Column

INQUIRY = "inquiry"
BLANK = -1  # as the code of a cell
_NEEDED = ("step", "source", "report")
_WORDS = {"p": P, "not_p": NOT_P, "notp": NOT_P, "silent": SILENT}
_OVERLAP = (
    "the steps of two questions overlap. Number a participant's steps straight through, or start each "
    "question at step 1 and list one after another, in the order in which they were asked."
)
_NEGATIONS = ("¬p", "~p", "-p", "!p")


class Reports:
    """Three tables of whole numbers, which are mostly places in one another or in `labels`.

    `rows` has participant, question, step, source, report and pair. A pair is a participant and a source.
    """

    def __init__(self, table: Any, keys: Iterable[str]) -> None:
        self._cells, self._place = _cells_of(table, [*map(as_key, keys)])
        self.labels: dict[str, Any] = {}
        columns = {name: self._codes(name) for name in ("participant", "question", "source")}
        columns |= {"step": self._parsed("step", _step_in), "report": self._parsed("report", _report_in)}
        for name in ("participant", "question"):
            self._refuse(columns[name] == BLANK, f"{name} is empty. Fill it in.")
        people, sources = columns["participant"], columns["source"]
        self._refuse((sources == BLANK) & (columns["report"] != SILENT), "the report has no source.")
        columns["pair"], _ = pd.factorize(people * (sources.max() + 2) + sources + 1)
        tops = np.unique(columns["pair"], return_index=True)[1]
        self.rows = pd.DataFrame(columns)
        self.is_inquiry = np.append(self.labels["source"] == INQUIRY, False)[sources]
        self.pairs, self.questions = self._pairs(people[tops], sources[tops]), self._questions()
        self._refuse(
            self.rows.duplicated(["pair", "question", "step"]).to_numpy() & (sources != BLANK),
            "this source has already reported in this step. Give each report a step of its own, "
            "or tell the rows apart in a column named participant or question.",
        )

    def _pairs(self, people: Array, sources: Array) -> pd.DataFrame:
        """Among her sources, her inquiry has place 0, and the others follow in the order of the table."""
        is_link = np.append(self.labels["source"] != INQUIRY, False)[sources]
        places = pd.Series(is_link).groupby(people).cumsum().to_numpy() * is_link
        return pd.DataFrame({"participant": people, "source": sources, "place": places})

    def _refuse(self, is_faulty: Any, problem: str) -> None:
        for row in np.flatnonzero(is_faulty)[:1]:
            raise InputError(f"{self._place(row)}: {problem}")

    def _codes(self, name: str) -> Array:
        if name not in self._cells:
            return np.zeros(len(self._cells["step"]), int)
        codes, found = _factorized(name, self._cells[name])
        tidy = pd.Series([*map(_source_in if name == "source" else _label_in, found), None], dtype=object)
        merged, labels = pd.factorize(tidy)
        self.labels[name] = pd.Index(labels.tolist(), tupleize_cols=False)
        return merged[codes]

    def _parsed(self, name: str, parse: Callable[[str], Any]) -> Array:
        """Each cell is read as text, in which True is not 1."""
        cells = self._cells[name]
        texts = cells.map(str, na_action="ignore") if cells.dtype == object else cells
        codes, found = pd.factorize(texts, use_na_sentinel=False)
        values = []
        for code, cell in enumerate(found):
            try:
                values.append(parse("" if pd.isna(cell) else str(cell).strip()))
            except InputError as error:
                self._refuse(codes == code, f"{name}: {error}")
        return np.array(values)[codes]

    def _truths(self) -> Array:
        if "truth" not in self._cells:
            return np.full(len(self._cells["step"]), SILENT)
        numbers = self._parsed("truth", number_in)
        self._refuse(
            (numbers == 0) & (numbers == -1).any(),
            "truth has both 0 and -1. Use one of them for not-p, and leave it empty if it is not revealed.",
        )
        return self._parsed("truth", _truth_in)

    def _questions(self) -> pd.DataFrame:
        """A row for each participant's question, in order. `rows` gets its place here as its question."""
        people, labels, steps = (self.rows[name].to_numpy() for name in ("participant", "question", "step"))
        codes, _ = pd.factorize(people * (labels.max() + 1) + labels)  # in the order of their first rows
        tops = np.unique(codes, return_index=True)[1]
        firsts, lasts = steps[tops], steps[tops]
        np.minimum.at(firsts, codes, steps)
        np.maximum.at(lasts, codes, steps)
        order = np.lexsort([firsts, people[tops]])
        is_later = np.diff(people[tops][order], prepend=BLANK) == 0  # than another of hers
        if (is_later & (firsts[order] <= np.roll(lasts[order], 1))).any():
            order = np.argsort(people[tops], kind="stable")
            changes = np.count_nonzero(np.diff(codes[np.argsort(people, kind="stable")]))
            if firsts.max() > 1 or changes >= len(tops):
                raise InputError(_OVERLAP)
            firsts, lasts = firsts[order], lasts[order]
        else:  # Each lasts until the next opens.
            firsts = np.where(is_later, firsts[order], 1)
            lasts = np.where(np.roll(is_later, -1), np.roll(firsts, -1) - 1, lasts[order])
        self.rows["question"], places = np.argsort(order)[codes], np.arange(len(order))
        return pd.DataFrame(
            {
                "participant": people[tops][order],
                "label": labels[tops][order],
                "number": places - np.maximum.accumulate(places * ~is_later),  # of hers, from 0
                "first": firsts,
                "length": lasts - firsts + 1,
                "truth": self.one_for_each("question", "truth", self._truths(), SILENT),
            }
        )

    def one_for_each(self, owner: str, name: str, values: Array, blank: int = BLANK) -> Array:
        """A column's value for each participant, question or source of hers. One of its rows is enough."""
        owners = self.rows["pair" if owner == "source" else owner].to_numpy()
        given = np.flatnonzero(values != blank)[::-1]
        found = np.full(owners.max() + 1, blank)
        found[owners[given]] = values[given]
        self._refuse(
            (values != blank) & (values != found[owners]),
            f"{name} differs from an earlier row's. Give one for each {owner}.",
        )
        return found

    def key_columns(self, parsers: Mapping[str, Callable[[object], Any]]) -> dict[str, Column]:
        """Those of these keys that have a column."""
        given = {key: self._cells[as_key(key)] for key in parsers if as_key(key) in self._cells}
        cells = {
            key: column.astype(object).where(column.notna(), None).tolist() for key, column in given.items()
        }
        return key_columns(cells, dict(parsers), self._place)


def _cells_of(table: Any, keys: Sequence[str]) -> tuple[dict[str, pd.Series], Callable[[int], str]]:
    """The columns by their headings, and a way to name a row."""
    place: Callable[[int], str] = _row_named
    if isinstance(table, str | os.PathLike):
        header, body = read_grid(text_of(contents(Path(table)))).split_header()
        table, place = pd.DataFrame(body.cells, columns=header), body.place
        table = table.apply(_with_whole_numbers)
    elif not isinstance(table, pd.DataFrame):
        try:
            table = pd.DataFrame(table)
        except (TypeError, ValueError):
            raise InputError(
                f"expected a DataFrame, a list of dicts or a CSV file, not {quoted(table)}."
            ) from None
    if not len(table):
        raise InputError("it has no rows.")
    if levels := [name for name in table.index.names if name is not None and name not in table]:
        table = table.reset_index(levels)
    headings = [*map(as_key, table.columns)]
    for name in {"agent_class", "seed"}.intersection(headings):
        raise InputError(f"{name} cannot be a column. Give it as a keyword, in one call for each value.")
    for name in (*_NEEDED, "participant", "question", "truth", *keys):
        if headings.count(name) > 1:
            raise InputError(f"two columns give {name}. Remove one of them.")
        if name in _NEEDED and name not in headings:
            raise InputError(f"it needs a column named {name}, but has only {quoted([*table.columns])}.")
        if name not in headings and (near := get_close_matches(name, set(headings) - set(keys), 1, 0.87)):
            raise InputError(
                f"there is no key {quoted(near[0])}. Rename that column, to {name} if you mean that."
            )
    return {name: table.iloc[:, i].reset_index(drop=True) for i, name in enumerate(headings)}, place


def _row_named(row: int) -> str:
    return f"row {row + 1}"


def _with_whole_numbers(cells: pd.Series) -> pd.Series:
    """So that participant 7 is the number, as pandas would read her. 007 stays text."""
    texts = cells.unique()
    is_whole = all(
        text.isascii() and text.isdecimal() and len(text) < 19 and str(int(text)) == text for text in texts
    )
    return cells.astype(np.int64) if is_whole else cells


def _factorized(name: str, cells: pd.Series) -> tuple[Array, Any]:
    try:
        return pd.factorize(cells)
    except TypeError:
        raise InputError(f"{name}: each cell must be one name or number.") from None


def _label_in(cell: Any) -> Any:
    return cell.strip() or None if isinstance(cell, str) else cell


def _source_in(cell: Any) -> str | None:
    name = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
    return INQUIRY if name.lower() == INQUIRY else name or None


def _step_in(text: str) -> int:
    if (step := number_in(text)) is None or not (1 <= step <= limits.STEPS and step == int(step)):
        raise InputError(f"must be a whole number from 1 to {limits.STEPS:,}, but is {quoted(text)}.")
    return int(step)


def _report_in(text: str) -> int:
    text = text.lower().replace("−", "-")
    if is_missing(text):
        return SILENT
    if text in _NEGATIONS:
        return NOT_P
    if text[0].isalpha() and text[-1].isalpha() and as_key(text) in _WORDS:
        return _WORDS[as_key(text)]
    if text not in ("true", "false", "yes", "no") and (number := number_in(text)) in (P, NOT_P, SILENT):
        return int(number)  # type: ignore[arg-type]
    raise InputError(f'must be 1 or "p", -1 or "not-p", or 0 or empty for silence, but is {quoted(text)}.')


def _truth_in(text: str) -> int:
    """As a report, or as Lagado records the truth: True or 1, and False or 0."""
    if text.lower() in ("true", "false"):
        return P if text.lower() == "true" else NOT_P
    try:
        return NOT_P if number_in(text) == 0 else _report_in(text)
    except InputError:
        raise InputError(
            f'must be "p", "not-p", or empty if it is not revealed, but is {quoted(text)}.'
        ) from None
