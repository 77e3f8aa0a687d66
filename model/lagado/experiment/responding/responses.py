"""From a table of reports to a table of credences and trusts."""

import os
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.engine.state import SILENT
from lagado.errors import InputError, located
from lagado.experiment.responding.panel import Panel, Script
from lagado.experiment.responding.reports import BLANK, INQUIRY, Reports
from lagado.experiment.responding.responder import Responder
from lagado.scenario import Scenario, limits
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.loading import make_scenario
from lagado.scenario.networks.roster import Column, Roster
from lagado.society.plumbing.trials import Trials

_PANEL_SIZE = 2_000  # participants at a time
_WORTH_COMPILING = 10_000  # reports. Python plays fewer in a fraction of a second; compiling takes several.
_CHECKED_IN_PYTHON, _STEPS_CHECKED = 2, 5  # participants, and their first steps


def respond(reports: Any, **keys: Any) -> pd.DataFrame:
    """What an agent believes, and how far she trusts each source, after each step of given reports.

    Args:
        reports: A DataFrame, a list of dicts or a CSV file, with the columns step, source and report. The
            source "inquiry" is her own. It may also have participant, question, truth and any of the keys.
        keys: starting_belief (0.5), inquiry_trust, communication_trust, trust_update, agent_class and its
            parameters. Anything that is drawn needs a seed.

    Returns:
        A row for each participant and step: her credence, her log_odds and trust[SOURCE] for each source.
    """
    responder = Responder(keys)
    responder.refuse_idle_keys()
    with located(reports if isinstance(reports, str | os.PathLike) else "reports"):
        study = _Study(Reports(reports, responder.entries), responder)
    return study.responses()


class _Study:
    def __init__(self, reports: Reports, responder: Responder) -> None:
        self._reports, self._responder, self._sources = reports, responder, reports.labels["source"]
        self._questions, self._pairs = (
            {name: column.to_numpy() for name, column in table.items()}
            for table in (reports.questions, reports.pairs)
        )
        questions, rows = self._questions, reports.rows
        self._lengths = np.bincount(questions["participant"], questions["length"]).astype(int)
        if (longest := self._lengths.max()) > limits.STEPS:
            raise InputError(f"a participant has {longest:,} steps, and the limit is {limits.STEPS:,}.")
        if self._lengths.sum() * (2 + len(self._sources)) > limits.TABLE_CELLS:
            raise InputError(
                f"the result would be past the limit of {limits.TABLE_CELLS:,} cells. Give fewer "
                "participants at a time, and use the same names for their sources."
            )
        is_heard = rows["report"].to_numpy() != SILENT
        self._heard = {name: column.to_numpy()[is_heard] for name, column in rows.items()}
        self._speakers = int(self._pairs["place"].max())
        self._read_columns()

    def _read_columns(self) -> None:
        """The values that participants, their pairs and their questions have of their own."""
        self._of_agents: dict[str, Column] = {}
        self._of_pairs: dict[str, Column] = {}
        self._beliefs = Column.empty(len(self._reports.questions))
        for key, column in self._reports.key_columns(self._responder.parsers).items():
            if key == "starting_belief":
                self._beliefs = self._one_for_each("question", key, column)
                self._of_agents[key] = self._beliefs.take(np.flatnonzero(self._questions["number"] == 0))
            elif self._responder.entries[key].owner == "agent":
                self._of_agents[key] = self._one_for_each("participant", key, column)
            else:
                self._of_pairs[key] = self._one_for_each("source", key, column)
                if key not in AGENT_KEYS:  # Her own value of a LinkParameter is the one on her inquiry.
                    on_inquiry = np.where(self._reports.is_inquiry, column.codes, BLANK)
                    self._of_agents[key] = self._one_for_each(
                        "participant", key, Column(column.values, on_inquiry)
                    )
        for key, column in self._own_values().items():
            if key in self._responder.keys and len(column.codes) and column.codes.min() != BLANK:
                raise InputError(f"its column {key} leaves that keyword no effect. Drop one of them.")

    def _one_for_each(self, owner: str, key: str, column: Column) -> Column:
        return Column(column.values, self._reports.one_for_each(owner, key, column.codes).astype(np.int32))

    def _own_values(self) -> dict[str, Column]:
        links = np.flatnonzero(self._pairs["place"])
        return self._of_agents | {key: column.take(links) for key, column in self._of_pairs.items()}

    def responses(self) -> pd.DataFrame:
        if self._responder.keys.get("seed") is None:
            self._require_no_chance()
        questions, pairs = self._questions, self._pairs
        # For each row of the result: its question, its participant, and how many steps of that came before.
        asked = np.repeat(np.arange(len(questions["length"])), questions["length"])
        whose = questions["participant"][asked]
        since = np.arange(len(asked)) - (questions["length"].cumsum() - questions["length"])[asked]
        # For each participant, the column of her answers that each column of the result takes.
        columns = np.full((len(self._lengths), 2 + len(self._sources)), BLANK)
        named = pairs["source"] != BLANK
        columns[:, :2] = 0, 1
        columns[pairs["participant"][named], 2 + pairs["source"][named]] = 2 + pairs["place"][named]
        values = np.empty((len(asked), columns.shape[1]))
        for trial, people in enumerate(self._panels()):
            openings, rows = self._openings(people), np.flatnonzero(np.isin(whose, people))
            steps = openings[questions["number"][asked[rows]]] + since[rows]
            answers = self._answers(people, openings, trial)[steps - 1, people.searchsorted(whose[rows])]
            taken = columns[whose[rows]]
            values[rows] = np.where(taken == BLANK, np.nan, np.take_along_axis(answers, taken, axis=1))
        codes, labels = {"participant": whose, "question": questions["label"][asked]}, self._reports.labels
        result = {name: labels[name][codes[name]] for name in codes if name in labels}
        result["step"] = questions["first"][asked] + since
        headings = ["credence", "log_odds", *(f"trust[{source}]" for source in self._sources)]
        return pd.DataFrame(result | dict(zip(headings, values.T, strict=True)))

    def _require_no_chance(self) -> None:
        idle = set() if self._speakers else {"communication_trust"}
        idle |= set() if INQUIRY in self._sources else {"inquiry_trust"}
        own = {
            key: [*each.values, *[None] * (BLANK in each.codes)] for key, each in self._own_values().items()
        }
        own["starting_belief"] = [*own.get("starting_belief", [None]), *self._beliefs.values]
        self._responder.require_seed(self._scenario(np.arange(1), steps=1), idle, own)

    def _panels(self) -> list[Array]:
        """Those who finish a question early wait for the rest of their panel, unless they could tell."""
        questions, groups = self._questions, [np.arange(len(self._lengths))]
        if self._responder.counts_steps or self._openings(groups[0])[-1] > limits.STEPS:
            alike: dict[bytes, list[int]] = {}
            starts = np.flatnonzero(questions["number"] == 0)
            for participant, lengths in enumerate(np.split(questions["length"], starts[1:])):
                alike.setdefault(lengths[:-1].tobytes(), []).append(participant)
            groups = [*map(np.array, alike.values())]
        return [each[i : i + _PANEL_SIZE] for each in groups for i in range(0, len(each), _PANEL_SIZE)]

    def _openings(self, people: Array) -> Array:
        """The step of their panel at which each question opens, and then the one after its last."""
        theirs = np.isin(self._questions["participant"], people)
        numbers, lengths = self._questions["number"][theirs], self._questions["length"][theirs]
        longest = np.zeros(numbers.max() + 1, int)
        np.maximum.at(longest, numbers, lengths)
        return np.append(1, longest).cumsum()

    def _scenario(self, people: Array, steps: int) -> Scenario:
        speakers, pairs = self._speakers, self._pairs
        links = np.flatnonzero(np.isin(pairs["participant"], people) & (pairs["place"] > 0))
        everyone = np.append(np.full(speakers, BLANK), people)
        classes = Column(("Inquirer",), np.where(everyone == BLANK, 0, BLANK).astype(np.int32))
        labels = self._reports.labels.get("participant", pd.Index([0]))
        roster = Roster(
            (*(("speaker", number) for number in range(speakers)), *labels[people].tolist()),
            (pairs["place"][links] - 1).astype(np.int32),
            (speakers + people.searchsorted(pairs["participant"][links])).astype(np.int32),
            {key: column.take(everyone) for key, column in self._of_agents.items()}
            | {"agent_class": classes},
            {key: column.take(links) for key, column in self._of_pairs.items()},
        )
        keys = {"starting_belief": 0.5, **self._responder.keys, "network": roster}
        keys |= {"steps": steps, "seed": keys.get("seed") or 0}
        if self._questions["truth"].any():  # It is never played, but says that `likelihood` will be called.
            keys["event"] = [{"step": 1, "reveal": True}]
        return make_scenario(keys)

    def _answers(self, people: Array, openings: Array, trial: int) -> Array:
        """By step, participant and column. As in a run, Python has the last word."""
        scenario, script = self._scenario(people, int(openings[-1]) - 1), self._script(people, openings)
        if len(script.reports) >= _WORTH_COMPILING and (compiled := Trials(scenario).compiled_own_methods):
            with suppress(ArithmeticError, TypeError, ValueError):  # Compiled code has given up.
                answers = np.array([*Panel(scenario, trial, script, compiled).answers()])
                few = people[:_CHECKED_IN_PYTHON]
                check = Panel(self._scenario(few, scenario.steps), trial, self._script(few, openings), None)
                firsts = zip(answers[:_STEPS_CHECKED, : len(few)], check.answers(), strict=False)
                if all(np.allclose(ours[:, 0], pythons[:, 0], rtol=0, atol=1e-6) for ours, pythons in firsts):
                    return answers
        return np.array([*Panel(scenario, trial, script, None).answers()])

    def _script(self, people: Array, openings: Array) -> Script:
        questions, heard = self._questions, self._heard
        theirs, rows = (np.flatnonzero(np.isin(table["participant"], people)) for table in (questions, heard))
        shape = len(openings) - 1, len(people)
        lengths, truths, beliefs = np.zeros(shape, int), np.full(shape, SILENT), np.full(shape, None)
        cells = questions["number"][theirs], people.searchsorted(questions["participant"][theirs])
        lengths[cells], truths[cells] = questions["length"][theirs], questions["truth"][theirs]
        beliefs[cells] = np.array([*self._beliefs.values, None], object)[self._beliefs.codes[theirs]]
        asked = heard["question"][rows]
        return Script(
            *(self._speakers, openings, lengths, truths, beliefs),
            steps=openings[questions["number"][asked]] + heard["step"][rows] - questions["first"][asked],
            listeners=people.searchsorted(heard["participant"][rows]),
            places=self._pairs["place"][heard["pair"][rows]],
            reports=heard["report"][rows],
        )
