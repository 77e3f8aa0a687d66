"""One agent's step in plain words, and her trust in each of her sources."""

import math
from typing import Any

import numpy as np

from lagado.arrays import Array
from lagado.dashboard.charts import sparks
from lagado.dashboard.charts.densities import binned, fine_nodes, smoothed
from lagado.dashboard.formats import agent_label, credence_text, decimal_text, odds_text
from lagado.dashboard.runs.readers import ReaderRun
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.runs.sources import Hearing
from lagado.scenario.notes import counted
from lagado.society.inquirer import Inquirer
from lagado.society.model import Society
from lagado.society.plumbing.agents.link import Link

PAGE = 12  # sources at a time
_MOST_REPORTS = 50
_ROUNDING = 1e-3  # Pushes are kept in single precision.


def _trust_text(trust: float) -> str:
    """With a third digit where two would hide its side of 0.5."""
    return decimal_text(trust, 3 if 0 < abs(trust - 0.5) < 0.005 else 2)


def _name(run: SocietyRun, agent: int) -> str:
    name, group = agent_label(run.names[agent]), run.groups[agent]
    return f"{name} ({run.group_names[group]})" if group < len(run.named_groups) else name


def _movement(before: float, after: float) -> str:
    if before == after:
        return f"stayed at {credence_text(before)}"
    if credence_text(before) == credence_text(after):
        return f"{'rose' if after > before else 'fell'} slightly from {credence_text(before)}"
    return f"{'rose' if after > before else 'fell'} from {credence_text(before)} to {credence_text(after)}"


def inquirer_story(run: SocietyRun, agent: int, step: int, page: int) -> dict[str, Any]:
    name = run.names[agent]
    heading = {
        "title": agent_label(name),
        "group": run.group_names[run.groups[agent]] if run.group_names else None,
    }
    if agent not in run.present(step):
        is_to_come = agent in run.newcomers and np.isnan(run.log_odds[: step + 1, agent]).all()
        return heading | {"summary": "She has not joined yet." if is_to_come else "She has left."}
    society = run.society_at(step)
    inquiry, *links = (her := society.agent(name)).sources
    sources = [inquiry, *sorted(links, key=lambda link: link.speaker.number)]
    reports = _reports(run, agent, step) if step else []
    pages = math.ceil(len(sources) / PAGE)
    page = min(page, pages - 1)
    return heading | {
        "summary": _summary(run, agent, step),
        "reports": reports,
        "rule": _rule(her) if any("sum" in line for line in reports) else "",
        "sources": [_source(run, society, source) for source in sources[page * PAGE :][:PAGE]],
        "speakers": [link.speaker.number for link in sources[1:]],
        "absent": np.flatnonzero(np.isnan(run.log_odds[step])).tolist(),
        "leans_to_p": bool(run.log_odds[step, agent] > 0),
        "page": page,
        "pages": pages,
    }


def _rule(her: Inquirer) -> str:
    """How to check her sums by hand."""
    if her.trust_update == "joint":
        factor = "She updates jointly, so each factor rests on all that its source has said."
    elif type(her).weigh is not Inquirer.weigh:
        factor = "Each factor is from her own class."
    else:
        factor = "The factor is trust ÷ (1 − trust) for a report of p, and its inverse for not-p."
    return f"{factor} Her credence is odds ÷ (1 + odds)."


def _summary(run: SocietyRun, agent: int, step: int) -> str:
    if step == 0:
        others = counted(len(run.sources[0].index.rows_of(agent)) - 1, "other")
        return (
            f"She starts with a credence of {credence_text(run.log_odds[0, agent])}, and listens to {others}."
        )
    hearing = run.hearings[step]
    rows = _reporters(hearing, agent)
    heard, unheeded = hearing.reports[rows], np.isnan(hearing.pushes[rows]).sum()
    said = f"{counted(int(np.sum(heard > 0)), 'report')} of p and {np.sum(heard < 0)} of not-p"
    if unheeded:
        said += f", and heeded {len(rows) - unheeded or 'none'}"
    before = run.log_odds[step - 1, agent]
    if np.isnan(before) or any(event.new_question for event in run.events_by_step.get(step, ())):
        before = hearing.log_odds[agent]
    movement = _movement(before, run.log_odds[step, agent])
    return f"In this step she got {said if heard.any() else 'no reports'}. Her credence {movement}."


def _opening(run: SocietyRun, agent: int, step: int) -> str | None:
    """What events did to her credence as the step began."""
    before, opening = run.log_odds[step - 1, agent], run.hearings[step].log_odds[agent]
    events = run.events_by_step.get(step, ())
    if np.isnan(before):
        return f"She joined, with a credence of {credence_text(opening)}."
    if any(event.new_question for event in events):
        return f"A new question began, with her credence at {credence_text(opening)}."
    if opening == before:
        return None
    cause = (
        "The answer was revealed, which"
        if np.isinf(opening) and any(event.reveal for event in events)
        else "An event"
    )
    return f"{cause} set her credence to {credence_text(opening)}."


def _reporters(hearing: Hearing, agent: int) -> Array:
    rows = hearing.index.rows_of(agent)
    return rows[hearing.reports[rows] != 0]


def _reports(run: SocietyRun, agent: int, step: int) -> list[dict[str, str]]:
    """The reports come at once, but each multiplies her odds, so they can be told one after another."""
    hearing = run.hearings[step]
    reporters, opening = _reporters(hearing, agent), hearing.log_odds[agent]
    last = run.log_odds[step, agent]
    tally = np.append(opening, opening + np.nancumsum(hearing.pushes[reporters], dtype=float))
    if explained := np.isclose(tally[-1], last, rtol=1e-6, atol=_ROUNDING):
        tally[-1] = last

    lines = [{"text": text}] if (text := _opening(run, agent, step)) else []
    lines += [
        _report(run, hearing, row, before, after)
        for row, before, after in zip(reporters[:_MOST_REPORTS].tolist(), tally, tally[1:], strict=False)
    ]
    if len(reporters) > _MOST_REPORTS:
        rest = counted(len(reporters) - _MOST_REPORTS, "more report")
        lines.append({"text": f"With {rest}, it {_movement(tally[_MOST_REPORTS], tally[-1])}."})
    if not explained:
        lines.append({"text": f"By her class's own rules, her credence {_movement(tally[-1], last)}."})
    before, after = (each.index.speakers[each.index.rows_of(agent)] for each in (hearing, run.sources[step]))
    if dropped := [_name(run, speaker) for speaker in np.setdiff1d(before, after)]:
        whom = ", ".join(dropped) if len(dropped) <= PAGE else counted(len(dropped), "speaker")
        lines.append({"text": f"She then unfollowed {whom}."})
    return lines


def _report(run: SocietyRun, hearing: Hearing, row: int, before: float, after: float) -> dict[str, str]:
    speaker, listener = hearing.index.speakers[row], hearing.index.listeners[row]
    claim, trust = "p" if hearing.reports[row] > 0 else "not-p", hearing.trust[row]
    opening, which = f"Heard {claim} from {_name(run, speaker)}", "whom"
    if speaker == listener:
        opening, which = f"Found {claim} by her own inquiry", "which"
    if np.isnan(hearing.pushes[row]):
        return {"claim": f"{claim} unheeded", "text": f"{opening}, and did not heed it."}
    return {
        "claim": claim,
        "text": f"{opening}, {which} she trusts {trust:.5f}, so her credence {_movement(before, after)}.",
        "sum": f"Odds on p: {odds_text(before)} × {odds_text(hearing.pushes[row])} = {odds_text(after)}",
    }


def _source(run: SocietyRun, society: Society, source: Link) -> dict[str, Any]:
    prior = society.blueprint.prior_as_drawn(society.state, source.number)
    values, masses = fine_nodes(prior)
    return {
        "name": "Own inquiry" if source.is_inquiry else _name(run, source.speaker.number),
        "trust": f"{_trust_text(round(float(values @ masses), 7))} → {_trust_text(source.trust)}",
        "svg": sparks.then_and_now(binned(values, masses), smoothed(prior, *source.density), source.trust),
    }


def reader_story(run: ReaderRun, reader: int, step: int) -> dict[str, Any]:
    title = f"Reader {reader}"
    if step == 0:
        credence = credence_text(run.log_odds[0, reader])
        return {"title": title, "summary": f"She starts with a credence in A of {credence}."}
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
        "title": title,
        "summary": f"In this step she {news}, so her credence in A {movement}.",
        "reports": [{"text": text} for text in totals],
    }
