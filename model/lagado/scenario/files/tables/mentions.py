"""Whom the cells at a link's ends name: one agent, several, or nobody."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.errors import InputError, quoted
from lagado.scenario.files.tables.columns import ColumnChoice
from lagado.scenario.files.tables.grid import Texts
from lagado.scenario.notes import listed

_NOBODY = re.compile(r"NA|NaN|nan|<NA>|(?i:#?n/a|null|none|nobody|no[ -]one)|[-–—.?]+|\.[a-z]")
_NEGATIVE = re.compile(r"[-−]\d+(\.0)?")
_ZERO = re.compile(r"0+(\.0)?")
_LIKE_A_CODE = re.compile(r"(9+[789]|77+|88+)(\.0)?")  # A survey's "refused", "don't know" and "missing"
_FAILED_FORMULA = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_SELDOM_IN_NAMES, _OFTEN_IN_NAMES = ("\n", ";", "|"), ("/", "&", "+", " and ", " ")
_MARKS = (*_SELDOM_IN_NAMES, ",", *_OFTEN_IN_NAMES)  # The earlier may stand between lists of the later.
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|-?\d+""")
_ITEMS = rf"(?:(?:{_ITEM.pattern}),? *)*+"
_PRINTED_LIST = re.compile(rf"\[{_ITEMS}\]|c\({_ITEMS}\)|(?P<empty>character|integer|numeric)\(0\)")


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
    def in_cells(
        cls, cells: Texts, filled: Array, place: Callable[[int], str], columns: ColumnChoice
    ) -> "Mentions":
        """The first column holds the sources, and the others the targets."""
        rows, ends = np.nonzero(filled)
        agents, names = pd.factorize(cells[filled])
        mentions = cls(names.tolist(), agents, rows, ends == 0, place, columns.are_nominations)
        for name in filter(_FAILED_FORMULA.fullmatch, mentions.names):
            raise InputError(f"{mentions._place_of(name)}: {name} is a formula's error, not a name. Mend it.")
        if columns.split is None:
            mentions._unpack_printed_lists()
            mentions._split_lists()
        elif columns.split:
            mark = columns.split
            mentions._split({name: _parts(name, mark) for name in mentions.names if mark in name})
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

    def _unpack_printed_lists(self) -> None:
        """Python's ['Ben', 'Cy'] and R's c("Ben", "Cy"), unless that is how the sources are named."""
        lists = {found[0]: found["empty"] for found in map(_PRINTED_LIST.fullmatch, self.names) if found}
        if lists and self._named(self.is_source).isdisjoint(lists):
            items = {name: [] if is_empty else _ITEM.findall(name) for name, is_empty in lists.items()}
            self._split({name: [item.strip("'\"") for item in each] for name, each in items.items()})

    def _split_lists(self) -> None:
        """A cell is a list if its parts are names elsewhere, as those of "Smith, Jo" are not."""
        for mark in _MARKS:
            if not (marked := [name for name in self.names if mark in name]):
                continue
            sources, targets = self._named(self.is_source), self._named(~self.is_source)
            known = set(map(str.casefold, self.names))
            parts = {
                name: found
                for name in marked
                if not (name in sources and name in targets) and not _NOBODY.fullmatch(name)
                # Forms ends each list with its mark, but C++ is a name.
                if len(found := _in_twos(_parts(name, mark), mark, known)) > (mark in _OFTEN_IN_NAMES)
            }
            hits = {name: sum(part.casefold() in known for part in each) for name, each in parts.items()}
            lists = [name for name in parts if hits[name] == len(parts[name])]
            settled = sources.union(lists, *(parts[name] for name in lists))
            others = [name for name in parts if name not in settled]
            partly = [name for name in others if hits[name]]
            if mark == " " and not all(name.replace(" ", "").isdigit() for name in marked):
                unclear, lists = (lists if 2 * len(lists) > len(marked) else []), []
            elif mark in _SELDOM_IN_NAMES and sources.isdisjoint(marked):
                unclear = [] if lists else partly
            elif mark in _OFTEN_IN_NAMES and 2 * (len(lists) + len(partly)) < len(marked):
                continue  # Among names such as these, Research and Development is one more.
            elif lists:
                unclear = [name for name in others if not hits[name]]
            else:
                unclear = [name for name in partly if name.count(mark) > 1 or 2 * len(partly) > len(marked)]
            if unclear:
                raise InputError(
                    f"{self._place_of(unclear[0])}: {quoted(unclear[0])} could be one name or several. Give "
                    f"each name its own cell; or in columns, set split = {json.dumps(mark)} "
                    'for several, or split = "" for one.'
                )
            if lists:
                self._split({name: parts[name] for name in lists + others})

    def _split(self, lists: dict[str, list[str]]) -> None:
        if lists:
            self._rename(lists)
            self.are_nominations = True
            self.remarks.append(f"read several names in a cell, as in {quoted(next(iter(lists)))}")

    def _nobodies(self) -> list[str]:
        """A word or code for nobody is a name all the same if it both speaks and listens."""
        sources = self._named(self.is_source)
        words = [name for name in self.names if _NOBODY.fullmatch(name)]
        negative = list(filter(_NEGATIVE.fullmatch, self.names))
        codes = negative if sources.isdisjoint(negative) else []
        if self.are_nominations or sum(map(str.isdecimal, self.names)) == 1:
            codes += [name for name in self.names if _ZERO.fullmatch(name) and name not in sources]
        if self.are_nominations:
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
    cell = cell.replace(", and ", ", ") if mark == "," else cell
    return [part.strip() for part in cell.split(mark) if part.strip()]


def _in_twos(parts: list[str], mark: str, known: set[str]) -> list[str]:
    """A form lists "Lee, Al" and "Wu, Di" as "Lee, Al, Wu, Di"."""
    twos = [", ".join(parts[first : first + 2]) for first in range(0, len(parts), 2)]
    are_names = (
        mark == "," and len(parts) > 3 and any(", " in two and two.casefold() in known for two in twos)
    )
    return twos if are_names and not any(part.casefold() in known for part in parts) else parts


def _runs(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Runs of consecutive numbers, end to end: which run each belongs to, and the number."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, starts[run] + np.arange(len(run)) - (lengths.cumsum() - lengths)[run]
