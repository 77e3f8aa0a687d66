"""From a table of reports to a table of credences and trusts."""

import os
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.engine.compiler.methods import Methods
from lagado.engine.state import SILENT
from lagado.errors import InputError, located
from lagado.experiment.responding.panel import Panel
from lagado.experiment.responding.reports import BLANK, INQUIRY, Reports
from lagado.experiment.responding.rule import Rule
from lagado.scenario import Scenario, limits
from lagado.scenario.loading import make_scenario
from lagado.scenario.networks.roster import Column, Roster
from lagado.society.plumbing.trials import Trials

_PANEL_SIZE = 2_000  # participants at a time
_WORTH_COMPILING = (
    10_000  # reports. Python takes a fraction of a second for fewer, and compiling takes several.
)
_CHECKED_IN_PYTHON = 2  # participants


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
    rule = Rule(keys)
    rule.refuse_idle_keys()
    with located(reports if isinstance(reports, str | os.PathLike) else "reports"):
        experiment = _Experiment(Reports(reports), rule)
    return experiment.responses()


class _Experiment:
    def __init__(self, reports: Reports, rule: Rule) -> None:
        self._reports, self._rule = reports, rule
        rows, self._sources = reports.rows, reports.labels["source"]
        self._questions = reports.questions
        self._lengths = self._questions.groupby("participant")["last"].max().to_numpy()
        if self._lengths.sum() * (2 + len(self._sources)) > limits.TABLE_CELLS:
            raise InputError(
                f"the result would be past the limit of {limits.TABLE_CELLS:,} cells. Give fewer "
                "participants at a time, and use the same names for their sources."
            )
        # Each participant's sources have places: 0 for her inquiry, and from 1 for the others.
        pairs = rows.loc[rows["source"] != BLANK, ["participant", "source"]].drop_duplicates()
        is_link = self._sources[pairs["source"]] != INQUIRY
        pairs["place"] = pd.Series(is_link, pairs.index).groupby(pairs["participant"]).cumsum() * is_link
        self._pairs, self._links = pairs, pairs[is_link].sort_values("participant", kind="stable")
        self._heard = rows[rows["report"] != SILENT].merge(pairs)
        self._speakers = int(pairs["place"].to_numpy().max(initial=0))
        self._read_columns()

    def _read_columns(self) -> None:
        """The values that participants, their sources and their questions have of their own."""
        self._of_agents: dict[str, Column] = {}
        self._of_links: dict[str, Column] = {}
        self._beliefs = Column((), np.full(len(self._questions), BLANK, np.int32))
        for key, column in self._reports.key_columns(self._rule.parsers).items():
            if key == "starting_belief":
                self._beliefs = self._spread(key, column, ["participant", "question"], self._questions.index)
                self._of_agents[key] = self._beliefs.take(np.flatnonzero(self._questions["first"] == 1))
            elif self._rule.entries[key].owner == "agent":
                self._of_agents[key] = self._spread(key, column, ["participant"], range(len(self._lengths)))
            else:
                pairs = pd.MultiIndex.from_frame(self._links[["participant", "source"]])
                self._of_links[key] = self._spread(key, column, [*pairs.names], pairs)
        for key, column in (self._of_agents | self._of_links).items():
            if key in self._rule.keys and len(column.codes) and column.codes.min() != BLANK:
                raise InputError(f"its column {key} leaves that keyword no effect. Drop one of them.")

    def _spread(self, key: str, column: Column, owners: list[str], index: Any) -> Column:
        codes = self._reports.one_for_each(owners, key, column.codes).reindex(index, fill_value=BLANK)
        return Column(column.values, codes.to_numpy(np.int32))

    def responses(self) -> pd.DataFrame:
        if self._rule.keys.get("seed") is None:
            self._require_no_chance()
        starts = self._lengths.cumsum() - self._lengths
        values = np.full((self._lengths.sum(), 2 + len(self._sources)), np.nan)
        for trial, people in enumerate(self._panels()):
            answers, lengths = self._answers(people, trial), self._lengths[people]
            steps, places = np.nonzero(np.arange(lengths.max())[:, np.newaxis] < lengths)
            pairs = self._pairs[self._pairs["participant"].isin(people)]
            # For each participant, the column of her answers that each column of the result takes.
            columns = np.full((len(people), values.shape[1]), BLANK)
            columns[:, :2] = 0, 1
            columns[people.searchsorted(pairs["participant"]), 2 + pairs["source"]] = 2 + pairs["place"]
            picked = np.take_along_axis(answers[steps, places], columns[places], axis=1)
            values[starts[people][places] + steps] = np.where(columns[places] == BLANK, np.nan, picked)
        headings = ["credence", "log_odds", *(f"trust[{source}]" for source in self._sources)]
        return pd.concat([self._labels(starts), pd.DataFrame(values, columns=headings)], axis=1)

    def _labels(self, starts: Array) -> pd.DataFrame:
        questions = self._questions.reset_index()
        firsts = starts[questions["participant"]] + questions["first"] - 1
        rows = np.arange(self._lengths.sum())
        of_rows = questions.iloc[firsts.searchsorted(rows, side="right") - 1]
        given = [name for name in ("participant", "question") if name in self._reports.labels]
        steps = rows + 1 - starts[of_rows["participant"]] - of_rows["steps_before"].to_numpy()
        return pd.DataFrame(
            {name: self._reports.labels[name][of_rows[name]] for name in given} | {"step": steps}
        )

    def _require_no_chance(self) -> None:
        idle = {"communication_trust"} if self._links.empty else set()
        idle |= set() if INQUIRY in self._sources else {"inquiry_trust"}
        own = {
            key: [*column.values, *[None] * (BLANK in column.codes)]
            for key, column in (self._of_agents | self._of_links).items()
        }
        own["starting_belief"] = [*own.get("starting_belief", [None]), *self._beliefs.values]
        self._rule.require_seed(self._scenario(np.arange(1)), idle, own)

    def _panels(self) -> list[Array]:
        """Participants can share a society if their questions open at the same steps."""
        openings: dict[int, list[int]] = {}
        for (participant, _), first in self._questions["first"].items():
            openings.setdefault(participant, []).append(first)
        alike: dict[tuple[int, ...], list[int]] = {}
        for participant, steps in openings.items():
            alike.setdefault(tuple(steps), []).append(participant)
        return [
            np.array(each[i : i + _PANEL_SIZE])
            for each in alike.values()
            for i in range(0, len(each), _PANEL_SIZE)
        ]

    def _scenario(self, people: Array) -> Scenario:
        speakers, picked = self._speakers, np.flatnonzero(self._links["participant"].isin(people))
        links, everyone = self._links.iloc[picked], np.append(np.full(speakers, BLANK), people)
        classes = Column(("Inquirer",), np.where(everyone == BLANK, 0, BLANK).astype(np.int32))
        roster = Roster(
            tuple(range(len(everyone))),
            links["place"].to_numpy(np.int32) - 1,
            (speakers + people.searchsorted(links["participant"])).astype(np.int32),
            {key: column.take(everyone) for key, column in self._of_agents.items()}
            | {"agent_class": classes},
            {key: column.take(picked) for key, column in self._of_links.items()},
        )
        keys = {"starting_belief": 0.5, **self._rule.keys, "network": roster}
        keys |= {"steps": int(self._lengths[people].max()), "seed": keys.get("seed") or 0}
        if self._questions["truth"].any():  # It is never played, but says that `likelihood` will be called.
            keys["event"] = [{"step": 1, "reveal": True}]
        return make_scenario(keys)

    def _answers(self, people: Array, trial: int) -> Array:
        """By step, participant and column. As in a run, Python has the last word."""
        scenario = self._scenario(people)
        if len(self._heard) >= _WORTH_COMPILING and (compiled := Trials(scenario).compiled_own_methods):
            with suppress(ArithmeticError, TypeError, ValueError):  # Compiled code has given up.
                answers, few = self._played(scenario, people, trial, compiled), people[:_CHECKED_IN_PYTHON]
                check = self._played(self._scenario(few), few, trial, None)[
                    : min(5, *self._lengths[few]), :, 0
                ]
                if np.allclose(answers[: len(check), : len(few), 0], check, rtol=0, atol=1e-6):
                    return answers
        return self._played(scenario, people, trial, None)

    def _played(self, scenario: Scenario, people: Array, trial: int, compiled: Methods | None) -> Array:
        heard = self._heard[self._heard["participant"].isin(people)]
        heard = heard.assign(listener=self._speakers + people.searchsorted(heard["participant"]))
        theirs = self._questions.index.get_level_values("participant").isin(people)
        beliefs = np.array([*self._beliefs.values, None], object)[self._beliefs.codes[theirs]]
        panel = Panel(scenario, trial, self._speakers, compiled)
        return np.array([*panel.answers(heard, self._questions[theirs], beliefs)])
