"""What may be told once the jar is revealed: each student's result, and the tables to download."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np
import pandas as pd

import lagado
from lagado.dashboard.classroom.game import Game, Question
from lagado.dashboard.classroom.seating import listening_keys

SOURCES = ("inquiry", "A", "B", "C", "D")


class StudentResult(TypedDict):
    truth: int
    score: float
    error: float  # her own Brier score
    listeners_error: float
    credences: list[float | None]  # by round; None before she came
    model_credences: list[float]  # of an agent who heard just what she heard


def results_of(game: Game, since: Mapping[int, int]) -> dict[int, StudentResult]:
    """For the students' seats. `since` says how many rounds were over when each sat down."""
    question, rounds, results = game.question, game.rules.rounds, {}
    credences = np.array(question.credences)
    errors = (credences - (question.truth == lagado.P)) ** 2
    model_credences = _responses(game, since) if since else {}
    for seat, before in since.items():
        missed = max(0, before - (len(game.questions) - 1) * rounds)
        error, theirs = errors[missed:, seat].mean(), errors[missed:, game.seating.listeners[seat]].mean()
        results[seat] = StudentResult(
            truth=question.truth,
            score=float(theirs if seat in game.seating.misleaders else (error + theirs) / 2),
            error=float(error),
            listeners_error=float(theirs),
            credences=[None] * missed + credences[missed:, seat].tolist(),
            model_credences=model_credences[seat + 1],
        )
    return results


def _responses(game: Game, since: Mapping[int, int]) -> dict[int, list[float]]:
    """By participant. A latecomer is shown all of her seat's question, but none of those before."""
    reports, rounds = report_table(game, game.questions), game.rules.rounds
    first_question = reports.participant.map({seat + 1: over // rounds + 1 for seat, over in since.items()})
    responses = lagado.respond(reports[reports.question >= first_question], **listening_keys(game.rules))
    return responses.groupby("participant").tail(rounds).groupby("participant").credence.agg(list).to_dict()


def speakers_records(game: Game, seat: int, since: int) -> list[tuple[int, int]]:
    """How often each was right and wrong, on the questions of hers that have been revealed."""
    questions = game.finished_questions[since // game.rules.rounds :]
    marks = [heard[seat, 1:] * question.truth for question in questions for heard in question.heard]
    return [(int(np.sum(its > 0)), int(np.sum(its < 0))) for its in np.transpose(marks)]


def report_table(game: Game, questions: list[Question]) -> pd.DataFrame:
    """All that each seat found and heard, as `lagado.respond` reads it."""
    tables = []
    for number, question in enumerate(questions, 1):
        heard = np.array(question.heard[: len(question.answers)])
        rounds, seats, sources = np.indices(heard.shape).reshape(3, -1)
        columns = {
            "participant": seats + 1,
            "question": number,
            "step": (number - 1) * game.rules.rounds + rounds + 1,
            "source": np.array(SOURCES)[sources],
            "report": heard.ravel(),
            "truth": question.truth,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_values("participant", kind="stable", ignore_index=True)


def answer_table(game: Game, questions: list[Question]) -> pd.DataFrame:
    """What each seat believed and said in each round, and who its speakers were."""
    rows, seating = [], game.seating
    for number, question in enumerate(questions, 1):
        for at, answers in enumerate(question.answers):
            rows += [
                {
                    "participant": seat + 1,
                    "question": number,
                    "step": (number - 1) * game.rules.rounds + at + 1,
                    "round": at + 1,
                    "player": "student" if seat in answers else "agent",
                    "misleads": seat in seating.misleaders,
                    "answered": seat not in answers or answers[seat].sent,
                    "credence": credence,
                    "statement": question.statements[at][seat],
                    "model_credence": question.model_credences[at][seat],
                    "truth": question.truth,
                    **{SOURCES[place]: other + 1 for place, other in enumerate(seating.speakers[seat], 1)},
                }
                for seat, credence in enumerate(question.credences[at])
            ]
    return pd.DataFrame(rows).sort_values("participant", kind="stable", ignore_index=True)
