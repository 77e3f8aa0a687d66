"""Whom the cells at a link's ends name: one agent, several, or nobody."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.errors import InputError, quoted
from lagado.scenario.files.tables.columns import Columns
from lagado.scenario.files.tables.grid import Texts
from lagado.scenario.notes import listed

_NOBODY = re.compile(r"NA|NaN|nan|<NA>|(?i:#?n/a|null|none|nobody|no[ -]one)|[-–—.?]+")
_NEGATIVE = re.compile(r"[-−]\d+(\.0)?")
_ZERO = re.compile(r"0+(\.0)?")
_LIKE_A_CODE = re.compile(r"(9+[789]|77+|88+)(\.0)?")  # A survey's "refused", "don't know" and "missing"
_FAILED_FORMULA = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_MARKS = (
    "\n",
    ";",
    "|",
    ",",
    "/",
    "&",
    "+",
    " and ",
    " ",
)  # The earlier may stand between lists of the later.


@dataclass
class Mentions:
    """Each naming of an agent, in the order of the cells."""

    names: list[str]
    agents: Array  # whom it names, as an index of `names`
    rows: Array
    is_source: Array
    place: Callable[[int], str]
    are_nominations: bool
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def in_cells(cls, cells: Texts, place: Callable[[int], str], columns: Columns) -> "Mentions":
        """The first column holds the sources, and the others the targets."""
        rows, ends = np.nonzero(cells != "")
        agents, names = pd.factorize(cells[rows, ends])
        mentions = cls(names.tolist(), agents, rows, ends == 0, place, columns.are_nominations)
        for name in filter(_FAILED_FORMULA.fullmatch, mentions.names):
            raise InputError(f"{mentions._place_of(name)}: {name} is a formula's error, not a name. Mend it.")
        if columns.split is None:
            mentions._split_lists()
        elif columns.split:
            mentions._split([name for name in mentions.names if columns.split in name], columns.split)
            mentions.are_nominations = True
        mentions._drop(mentions._nobodies() if columns.nobody is None else list(columns.nobody))
        return mentions

    def links(self) -> tuple[Array, Array]:
        """The row of each link, and its two ends: from each source in a row to each target in it."""
        sources, targets = np.flatnonzero(self.is_source), np.flatnonzero(~self.is_source)
        counts = np.bincount(self.rows[sources], minlength=self.rows.max(initial=0) + 1)
        each, chosen = _runs((counts.cumsum() - counts)[self.rows[targets]], counts[self.rows[targets]])
        ends = np.column_stack([self.agents[sources[chosen]], self.agents[targets[each]]])
        return self.rows[targets[each]], ends

    def _split_lists(self) -> None:
        """A cell is a list if its parts are names elsewhere, as those of "Smith, Jo" are not."""
        for mark in _MARKS:
            if not (marked := [name for name in self.names if mark in name]):
                continue
            known, sources, targets = (
                set(self.names),
                self._named(self.is_source),
                self._named(~self.is_source),
            )
            shares = {
                name: sum(part in known for part in parts) / len(parts)
                for name in marked
                if (parts := _parts(name, mark)) and not _NOBODY.fullmatch(name)
                if not (name in sources and name in targets)
                if len(parts) > 1 or mark in "\n;|,"  # Forms ends each list with its mark, but C++ is a name.
            }
            lists = [name for name, share in shares.items() if share == 1]
            others = [name for name, share in shares.items() if share < 1 and name not in sources]
            partly = [name for name in others if shares[name]]
            if mark == " " and not all(name.replace(" ", "").isdigit() for name in marked):
                unclear, lists = (lists if 2 * len(lists) > len(marked) else []), []
            elif lists:
                unclear = [name for name in others if not shares[name]]
            else:
                unclear = partly if 2 * len(partly) > len(marked) else []
            if unclear:
                raise InputError(
                    f"{self._place_of(unclear[0])}: {quoted(unclear[0])} could be one name or several. Give "
                    f"each name its own cell; or in columns, set split = {json.dumps(mark)} "
                    'for several, or split = "" for one.'
                )
            if lists:
                self._split(lists + partly, mark)

    def _split(self, lists: list[str], mark: str) -> None:
        if lists:
            self._rename({name: _parts(name, mark) for name in lists})
            self.are_nominations = True
            self.remarks.append(f"read several names in a cell, as in {quoted(lists[0])}")

    def _nobodies(self) -> list[str]:
        """A word or code for nobody is a name all the same if it both speaks and listens."""
        sources = self._named(self.is_source)
        words = [name for name in self.names if _NOBODY.fullmatch(name)]
        codes = (
            [] if any(map(_NEGATIVE.fullmatch, sources)) else list(filter(_NEGATIVE.fullmatch, self.names))
        )
        if self.are_nominations:
            codes += [name for name in self.names if _ZERO.fullmatch(name) and name not in sources]
            highest = max((float(name) for name in sources if name.isdecimal()), default=0)
            for name in filter(_LIKE_A_CODE.fullmatch, self.names):
                if float(name) > highest + 1:
                    raise self._unclear(name)
        others = set(self.names).difference(words, codes)
        for word in words:
            own = self.agents == self.names.index(word)
            with_others = np.isin(self.rows, self.rows[~own])  # R writes an empty row as NA,NA.
            if not (own & with_others & self.is_source).any():
                codes.append(word)
            elif not (own & with_others & ~self.is_source).any() or all(map(str.isdecimal, others)):
                raise self._unclear(word)
        return codes

    def _unclear(self, name: str) -> InputError:
        return InputError(
            f"{self._place_of(name)}: {quoted(name)} could be a name or mean nobody. Empty or rename "
            f'those cells; or in columns, set nobody = ["{name}"] for nobody, or nobody = [] for a name.'
        )

    def _drop(self, nobodies: list[str]) -> None:
        if found := [name for name in nobodies if name in self.names]:
            self._rename({name: [] for name in found})
            self.remarks.append(f"took {listed(found)} for nobody")

    def _rename(self, changes: dict[str, list[str]]) -> None:
        """Put any number of names in the place of each."""
        parts = [changes.get(name, [name]) for name in self.names]
        counts = np.array(list(map(len, parts)))
        each, chosen = _runs((counts.cumsum() - counts)[self.agents], counts[self.agents])
        self.agents, names = pd.factorize(np.array([name for part in parts for name in part], object)[chosen])
        self.names, self.rows, self.is_source = names.tolist(), self.rows[each], self.is_source[each]

    def _named(self, which: Array) -> set[str]:
        return {self.names[agent] for agent in np.flatnonzero(np.bincount(self.agents[which])).tolist()}

    def _place_of(self, name: str) -> str:
        return self.place(self.rows[np.argmax(self.agents == self.names.index(name))])


def _parts(cell: str, mark: str) -> list[str]:
    return [part.strip() for part in cell.split(mark) if part.strip()]


def _runs(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Runs of consecutive numbers, end to end: which run each belongs to, and the number."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, starts[run] + np.arange(len(run)) - (lengths.cumsum() - lengths)[run]
