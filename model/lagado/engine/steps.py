"""The loops that run the agents' methods: over a whole step, or for the Mesa driver over one part of it.

The reports that reach one agent are listed in `state.rows`, and what they say in `state.row_values`.
"""

import math

from lagado.engine.beliefs import end_turn, set_log_odds
from lagado.engine.chance import TURNS, below, in_step, position
from lagado.engine.compiling import inlined, kernel
from lagado.engine.lanes import LANES, WORD_BITS, bits_at, lowest_bit, prefetch
from lagado.engine.luck import bit_of
from lagado.engine.methods import RULES, Methods, factor, learn, observe, reflect, say
from lagado.engine.plan import TRUST_UPDATE
from lagado.engine.state import AGAINST_P, FINDING, FOR_P, LOG_ODDS, SILENT, State, sources_of

_CACHED_ROWS = 2**13  # Past about this many, memory is worth fetching ahead.


@kernel
def play_step(methods: Methods, state: State, count: int) -> None:
    """For the first `count` agents in `playing`."""
    together = 1 if state.plan.random_order else max(count, 1)
    for first in range(0, count, together):
        for turn in range(first, first + together):
            number = state.playing[turn]
            if state.row_count > _CACHED_ROWS:
                _fetch_ahead(state, state.playing[min(turn + 2, count - 1)])
            _hear(methods, state, number, _listen(methods, state, number, False), True, True, True)
        for turn in range(first, first + together):
            number = state.playing[turn]
            tally = state.tallies[number]
            reflect(methods, state.kinds[number], state, number, tally[FOR_P], tally[AGAINST_P])
            end_turn(state, number)


@kernel
def order_turns(state: State) -> None:
    """Put everyone in `playing`, shuffled if they take turns."""
    for number in range(state.agent_count):
        place = number
        if state.plan.random_order:
            place = below(number + 1, state.key, position(TURNS, in_step(state.step) + number))
        state.playing[number] = state.playing[place]
        state.playing[place] = number


@inlined
def _fetch_ahead(state: State, listener: int) -> None:
    for row in sources_of(state, listener):
        prefetch(state.beliefs, state.speakers[row])
        prefetch(state.densities[row], 0)
        prefetch(state.densities[row], LANES)


@inlined
def _listen(methods: Methods, state: State, number: int, on_mesa: bool) -> int:
    """List her reports, and return how many there are. On Mesa, any that Python gave are in `statements`."""
    first, bit, rows, reports = state.first_rows[number], bit_of(state.step), state.rows, state.row_values
    end, finding = first + state.source_counts[number], 0.0
    if state.uses[first] >> bit & 1:
        given = on_mesa and not math.isnan(state.statements[first])
        finding = (
            state.statements[first] if given else observe(methods, state.kinds[number], state, number, first)
        )
    rows[0], reports[0], count, balance = first, finding, int(finding != SILENT), 0.0
    for start in range(first + 1, end, WORD_BITS):
        used = bits_at(state.uses, start, bit) & ~(-2 << min(end - start, WORD_BITS) - 1)
        while used:
            row, used = start + lowest_bit(used), used & used - 1
            speaker, given = state.speakers[row], on_mesa and not math.isnan(state.statements[row])
            report = (
                state.statements[row] if given else say(methods, state.kinds[speaker], state, speaker, row)
            )
            rows[count], reports[count] = row, report
            count, balance = count + (report != SILENT), balance + report
    tally, messages = state.tallies[number], count - (finding != SILENT)
    tally[FINDING], tally[FOR_P], tally[AGAINST_P] = (
        finding,
        (messages + balance) / 2,
        (messages - balance) / 2,
    )
    return count


@inlined
def _hear(
    methods: Methods, state: State, number: int, count: int, notes: bool, weighs: bool, learns: bool
) -> None:
    case, step = RULES * state.kinds[number] + state.traits[number, TRUST_UPDATE], state.step
    rows, reports, factors = state.rows, state.row_values, state.row_factors
    on_p = on_not_p = least = 1.0
    for i in range(count):
        row, report = rows[i], reports[i]
        if notes:
            state.counts[row, int(report < 0)] += 1
            state.sent[state.speakers[row]] += 1
            state.last_spoke[row] = step
        if weighs:
            factors[i] = by = factor(methods, case, state, number, row, report)
            on_p, on_not_p = on_p * (by if report > 0 else 1.0), on_not_p * (1.0 if report > 0 else by)
            lesser = on_p if on_p < on_not_p else on_not_p
            least = least if least < lesser else lesser
        if learns:
            learn(methods, case, state, number, row, report)
    if weighs and count:
        odds = on_p / on_not_p
        evidence = math.log(odds) if least > 1e-280 and 1e-280 < odds < 1e280 else _sum_of_logs(state, count)
        if evidence:
            set_log_odds(state, number, state.new_beliefs[number, LOG_ODDS] + evidence)


@kernel
def _sum_of_logs(state: State, count: int) -> float:
    """For factors whose product leaves the range of a float."""
    total = 0.0
    for i in range(count):
        total += state.row_values[i] * math.log(state.row_factors[i])
    if not math.isfinite(total):
        raise ValueError
    return total


@kernel
def deliver_reports(methods: Methods, state: State, count: int) -> None:
    """To the first `count` agents in `playing`."""
    for turn in range(count):
        number = state.playing[turn]
        for row in sources_of(state, number):
            state.reports[row], state.factors[row] = SILENT, 1
        heard = _listen(methods, state, number, True) if state.source_counts[number] else 0
        _hear(methods, state, number, heard, True, False, False)
        for i in range(heard):
            state.reports[state.rows[i]] = state.row_values[i]


@kernel
def statements_on(methods: Methods, state: State, speaker: int, count: int) -> None:
    """What she would say on so many of `rows`."""
    for i in range(count):
        state.row_values[i] = say(methods, state.kinds[speaker], state, speaker, state.rows[i])


@inlined
def _list_delivered(state: State, number: int) -> int:
    count = 0
    for row in sources_of(state, number):
        state.rows[count], state.row_values[count] = row, state.reports[row]
        count += state.reports[row] != SILENT
    return count


@kernel
def weigh_reports(methods: Methods, state: State, number: int) -> None:
    count = _list_delivered(state, number)
    _hear(methods, state, number, count, False, True, False)
    for i in range(count):
        state.factors[state.rows[i]] = state.row_factors[i]


@kernel
def learn_from_reports(methods: Methods, state: State, number: int) -> None:
    _hear(methods, state, number, _list_delivered(state, number), False, False, True)


@kernel
def end_turns(state: State, count: int) -> None:
    for turn in range(count):
        end_turn(state, state.playing[turn])
