"""Read and check a table of reports."""

import os
from collections.abc import Callable, Mapping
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
_NEGATIONS = ("¬p", "~p", "-p", "!p")


class Reports:
    """`rows` has whole numbers: participant, question, step, source, report and truth.

    The participant and the source are places in `labels`. Questions count from 0 for each participant, and
    her steps run straight through them.
    """

    def __init__(self, table: Any) -> None:
        self._cells, self._place = _cells_of(table)
        self.labels: dict[str, Any] = {}
        columns = {name: self._codes(name) for name in ("participant", "question", "source")}
        columns |= {"step": self._parsed("step", _step_in), "report": self._parsed("report", _report_in)}
        self.rows = rows = pd.DataFrame(columns | {"truth": self._truths()})
        for name in ("participant", "question"):
            self._refuse(rows[name] == BLANK, f"{name} is empty. Fill it in.")
        self._refuse((rows["source"] == BLANK) & (rows["report"] != SILENT), "the report has no source.")
        self.questions = self._questions()
        if (longest := rows["step"].max()) > limits.STEPS:
            raise InputError(f"it has {longest:,} steps, and the limit is {limits.STEPS:,}.")
        self._refuse(
            rows.duplicated(["participant", "step", "source"]) & (rows["source"] != BLANK),
            "this source has already reported in this step. Give each report a step of its own, "
            "or tell the rows apart in a column named participant or question.",
        )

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
        codes, found = pd.factorize(cells.map(str) if cells.dtype == object else cells, use_na_sentinel=False)
        values = []
        for code, cell in enumerate(found):
            try:
                values.append(parse("" if pd.isna(cell) or cell == "<NA>" else str(cell).strip()))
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
        """A row for each participant's question, in order. It renumbers the questions and steps of `rows`."""
        rows = self.rows
        groups = rows.assign(row=rows.index).groupby(["participant", "question"], sort=False)
        found = groups.agg(first=("step", "min"), last=("step", "max"), top=("row", "min")).reset_index()
        in_order = found.sort_values(["participant", "first"], kind="stable")
        if (in_order["first"] <= in_order.groupby("participant")["last"].shift()).any():
            in_order = self._counted_apart(found)
        else:
            in_order["steps_before"] = 0
        in_order["number"] = in_order.groupby("participant").cumcount()
        in_order.loc[in_order["number"] == 0, "first"] = 1
        of_rows = in_order.sort_index().iloc[groups.ngroup()]
        rows["question"], rows["step"] = of_rows["number"].array, rows["step"] + of_rows["steps_before"].array
        in_order[["first", "last"]] += in_order[["steps_before"]].to_numpy()
        in_order = in_order.set_index(["participant", "number"])
        truths = self.one_for_each(["participant", "question"], "truth", rows["truth"], SILENT)
        return in_order.assign(truth=truths.reindex(in_order.index, fill_value=SILENT))

    def _counted_apart(self, questions: pd.DataFrame) -> pd.DataFrame:
        """Each question's steps count from 1, so only the order of the rows says which came first."""
        rows, questions = self.rows, questions.sort_values(["participant", "top"])
        changes = (rows.groupby("participant")["question"].diff() != 0).sum()
        if (questions["first"] > 1).any() or changes > len(questions):
            raise InputError(
                "the steps of two questions overlap. Number a participant's steps straight through, or start "
                "each question at step 1 and list one after another, in the order in which they were asked."
            )
        ends = questions.groupby("participant")["last"].cumsum()
        return questions.assign(steps_before=ends - questions["last"])

    def one_for_each(self, owners: list[str], name: str, codes: Any, blank: int = BLANK) -> pd.Series:
        """A column's value for each participant, or her question or source. One of its rows is enough."""
        given = self.rows[owners].assign(value=codes)[np.asarray(codes) != blank].drop_duplicates()
        for row in given.index[given.duplicated(owners)][:1]:
            raise InputError(
                f"{self._place(row)}: {name} differs from an earlier row's. Give one for each {owners[-1]}."
            )
        return given.set_index(owners)["value"]

    def key_columns(self, parsers: Mapping[str, Callable[[object], Any]]) -> dict[str, Column]:
        """Those of these keys that have a column."""
        given = {key: self._cells[as_key(key)] for key in parsers if as_key(key) in self._cells}
        cells = {
            key: column.astype(object).where(column.notna(), None).tolist() for key, column in given.items()
        }
        return key_columns(cells, dict(parsers), self._place)


def _cells_of(table: Any) -> tuple[dict[str, pd.Series], Callable[[int], str]]:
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
    for name in (*_NEEDED, "participant", "question", "truth", "starting_belief"):
        if headings.count(name) > 1:
            raise InputError(f"two columns give {name}. Remove one of them.")
        if name in _NEEDED and name not in headings:
            raise InputError(f"it needs a column named {name}, but has only {quoted([*table.columns])}.")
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
