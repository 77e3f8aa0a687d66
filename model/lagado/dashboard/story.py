"""One agent's step in plain words, and her trust in each of her sources."""

import math
from typing import Any

import numpy as np
from scipy.special import expit

from lagado.dashboard.charts import sparks
from lagado.dashboard.densities import binned, trust_density
from lagado.dashboard.runs import ReaderRun, SocietyRun
from lagado.rules.state import Array
from lagado.scenario.notes import counted

PAGE = 12  # sources at a time
_MOST_REPORTS = 50
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def credence_text(log_odds: float) -> str:
    """A credence with the digits that tell it from 0 or 1."""
    if math.isinf(log_odds):
        return "1" if log_odds > 0 else "0"
    if abs(log_odds) < 9:
        return f"{expit(log_odds):.{3 if abs(log_odds) < 4.6 else 5}f}"
    power = -abs(log_odds) / math.log(10)
    digits, carry = f"{10 ** (power % 1):.1e}".split("e")
    doubt = f"{digits}×10{str(math.floor(power) + int(carry)).translate(_RAISED)}"
    return f"1\u00a0−\u00a0{doubt}" if log_odds > 0 else doubt


def _trust_text(trust: float) -> str:
    """With a third digit where two would hide its side of 0.5."""
    return f"{trust:.{3 if 0 < abs(trust - 0.5) < 0.005 else 2}f}"


def _movement(before: float, after: float) -> str:
    if before == after:
        return f"stayed at {credence_text(before)}"
    return f"{'rose' if after > before else 'fell'} from {credence_text(before)} to {credence_text(after)}"


def inquirer_story(run: SocietyRun, agent: int, step: int, page: int) -> dict[str, Any]:
    sources = run.model.members[agent].sources
    sources = sources[np.lexsort((run.speakers[sources], sources != agent))]  # her inquiry, then in order
    pages = math.ceil(len(sources) / PAGE)
    page = min(page, pages - 1)
    return {
        "summary": _summary(run, agent, sources, step),
        "reports": _reports(run, agent, sources, step) if step else [],
        "sources": [_source(run, source, step) for source in sources[page * PAGE :][:PAGE].tolist()],
        "page": page,
        "pages": pages,
    }


def _summary(run: SocietyRun, agent: int, sources: Array, step: int) -> str:
    if step == 0:
        others = counted(len(sources) - 1, "other")
        return (
            f"She starts with a credence of {credence_text(run.log_odds[0, agent])}, and listens to {others}."
        )
    heard = run.heard[step, sources]
    said = f"{counted(np.sum(heard > 0), 'report')} of p and {np.sum(heard < 0)} of not-p"
    movement = _movement(*run.log_odds[step - 1 : step + 1, agent])
    return f"In this step she got {said if heard.any() else 'no reports'}. Her credence {movement}."


def _reports(run: SocietyRun, agent: int, sources: Array, step: int) -> list[dict[str, Any]]:
    """The reports come at once, but each multiplies her odds, so they can be told one after another."""
    reporters = sources[run.heard[step, sources] != 0]
    first, last = run.log_odds[step - 1 : step + 1, agent]
    tally = [first, *(first + run.pushes[step, reporters].cumsum(dtype=float)[:-1]), last]
    lines = []
    for source, before, after in zip(reporters[:_MOST_REPORTS].tolist(), tally, tally[1:], strict=False):
        claim = "p" if run.heard[step, source] > 0 else "not-p"
        opening = f"Heard {claim} from {run.names[run.speakers[source]]}, whom"
        if source == agent:
            opening = f"Found {claim} by her own inquiry, which"
        trust = _trust_text(run.trust[step - 1, source])
        lines.append((claim, f"{opening} she trusts {trust}, so her credence {_movement(before, after)}."))
    if len(reporters) > _MOST_REPORTS:
        rest = counted(len(reporters) - _MOST_REPORTS, "more report")
        lines.append(("", f"With {rest}, it {_movement(tally[_MOST_REPORTS], last)}."))
    return [{"claim": claim, "text": text} for claim, text in lines]


def _source(run: SocietyRun, source: int, step: int) -> dict[str, Any]:
    then, now = (binned(*trust_density(run, source, moment)) for moment in (0, step))
    return {
        "name": "Own inquiry" if source < len(run.names) else run.names[run.speakers[source]],
        "trust": " → ".join(map(_trust_text, run.trust[[0, step], source])),
        "svg": sparks.then_and_now(then, now, run.trust[step, source]),
    }


def reader_story(run: ReaderRun, reader: int, step: int) -> dict[str, Any]:
    if step == 0:
        return {"summary": f"She starts with a credence in A of {credence_text(run.log_odds[0, reader])}."}
    supporting, tests_for, tests_against = run.counts[step, reader].tolist()
    article, test_for, test_against = run.counts[step, reader] - run.counts[step - 1, reader]
    news = f"read an article for {'A' if article else 'B'}"
    if test_for or test_against:
        news += f" and ran a test that favoured {'A' if test_for else 'B'}"
    totals = [f"Articles so far: {supporting:,} for A and {step - supporting:,} for B."]
    if tests_for + tests_against:
        totals.append(f"Her own tests: {tests_for:,} for A and {tests_against:,} for B.")
    movement = _movement(*run.log_odds[step - 1 : step + 1, reader])
    return {
        "summary": f"In this step she {news}, so her credence in A {movement}.",
        "reports": [{"claim": "", "text": text} for text in totals],
    }
