"""The loops that run the agents' methods: over a whole step, or for the Mesa driver over one part of it.

They take many listeners at a time, since a short loop for each would end unpredictably. First the links that
are used are listed in `state.rows`. Then the sources that report are listed in `state.heard`, with a 1 in
`state.denials` for each that says not-p.
"""

import math

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES, WORD_BITS, bit_count, bits_at, list_bits, prefetch
from lagado.engine.compiler.methods import RULES, Methods, factor, heeds, learn, observe, reflect, say
from lagado.engine.drawing.chance import TURNS, below, in_step, position
from lagado.engine.drawing.luck import bit_of
from lagado.engine.plan import INQUIRY_ACCURACY, TRUST_UPDATE
from lagado.engine.playing.beliefs import add_evidence, add_findings, end_turn, mix_trust, take_in_evidence
from lagado.engine.playing.memory import note_findings, remember, show_parameters
from lagado.engine.playing.trust import update_means
from lagado.engine.state import (
    AGAINST_P,
    BATCH,
    FINDINGS,
    FOR_P,
    HEEDED,
    NOT_P,
    REPORT,
    SILENT,
    P,
    State,
    links_to,
    sources_of,
)

_LINKS_AT_ONCE = 512
_CACHED_ROWS, _AHEAD = 2**13, 24  # Past about so many rows, memory is worth fetching so many reports ahead.


@kernel
def play_step(methods: Methods, state: State, count: int) -> None:
    """For the first `count` agents in `playing`."""
    first = 0
    while first < count:
        last, turn = first + 1 if state.plan.random_order else count, first
        while turn < last:
            turn = _listen(methods, state, turn, last, False)
            if state.keeps_tallies:
                for i in range(state.heard_count):
                    _tally(state, i, state.listeners[state.heard[i]], state.denials[i], True)
            _hear(methods, state, state.heard_count, True, True, False)
        for turn in range(first, last):
            take_in_evidence(state, state.playing[turn])
        while first < last:
            number, first = state.playing[first], first + 1
            _reflect(methods, state, number)
            end_turn(state, number)


@kernel
def play_step_with_memory(methods: Methods, state: State, count: int) -> None:
    """Her methods may read her other sources and their speakers, so all finish each part before the next."""
    first = 0
    show_parameters(state, 0, count)
    while first < count:
        last = first + 1 if state.plan.random_order else count
        _listen(methods, state, first, last, state.on_mesa > 0)
        _drop_unheeded(methods, state, first, last, False)
        for turn in range(1 + state.weighs_first):
            _hear(methods, state, state.heard_count, turn == 0, turn == state.weighs_first, False)
        remember(state, first, last)
        for turn in range(first, last):
            take_in_evidence(state, state.playing[turn])
            mix_trust(state, state.playing[turn])
            _reflect(methods, state, state.playing[turn])
        end_turns(state, first, last)
        if last < count:
            show_parameters(state, first, last)
        first = last


@inlined
def _reflect(methods: Methods, state: State, number: int) -> None:
    tally = state.tallies[number]
    if state.source_counts[number]:  # One who has left has none.
        reflect(methods, state.kinds[number], state, number, float(tally[FOR_P]), float(tally[AGAINST_P]))


@kernel
def ask_every_link(methods: Methods, state: State) -> None:
    """Only for its errors: `speak` asks a user's `say` on unused links too, and would raise them."""
    for listener in range(state.agent_count):
        for row in links_to(state, listener):
            say(methods, state.kinds[state.speakers[row]], state, state.speakers[row], row)


@kernel
def order_turns(state: State) -> None:
    """Put everyone in `playing`, shuffled if they take turns."""
    for number in range(state.agent_count):
        place = number
        if state.plan.random_order:
            place = below(number + 1, state.key, position(TURNS, in_step(state.step) + number))
        state.playing[number] = state.playing[place]
        state.playing[place] = number


@kernel
def _list_used(state: State, turn: int, last: int) -> int:
    """For agents in `playing` from this turn on, until there are enough. Return the next turn."""
    bit, inquirers, links = bit_of(state.step), 0, 0
    enough = state.row_count + 1 if state.remembers else _LINKS_AT_ONCE
    while turn < last and links < enough:
        number, turn = state.playing[turn], turn + 1
        row, left = state.first_rows[number] + 1, state.source_counts[number] - 1
        state.cases[number] = RULES * state.kinds[number] + state.traits[number, TRUST_UPDATE]
        state.inquirers[inquirers] = number
        prefetch(state.values[number], INQUIRY_ACCURACY)
        prefetch(state.keys, row - 1)
        inquirers += state.uses[row - 1] >> bit & int(left >= 0)
        while left > 0:
            used = bits_at(state.uses, row, bit) & ~(-1 << min(left, WORD_BITS))
            list_bits(state.rows, links, used, row)
            links, row, left = links + bit_count(used), row + WORD_BITS, left - WORD_BITS
        if state.keeps_tallies | state.remembers:
            for column in range(4):
                state.tallies[number, column] = 0
    state.inquirer_count, state.used_count = inquirers, links
    return turn


@inlined
def _listen(methods: Methods, state: State, turn: int, last: int, on_mesa: bool) -> int:
    """Return the next turn. On Mesa, the reports that Python gave are in `statements`."""
    turn, rows, count, i = _list_used(state, turn, last), state.rows, 0, 0
    while i < state.inquirer_count:
        number, i = state.inquirers[i], i + 1
        row = state.first_rows[number]
        given = on_mesa and not math.isnan(state.statements[row])
        report = (
            int(state.statements[row]) if given else observe(methods, state.kinds[number], state, number, row)
        )
        count = _add_report(state, count, row, report)
        add_findings(state, number, report)
    findings, used, i = count, state.used_count, 0
    if state.row_count > _CACHED_ROWS:
        for ahead in range(used):
            prefetch(state.beliefs, state.speakers[rows[ahead]])
            prefetch(state.thresholds, rows[ahead])
    while i < used:
        row, i = rows[i], i + 1
        speaker, given = state.speakers[row], on_mesa and not math.isnan(state.statements[row])
        report = (
            int(state.statements[row]) if given else say(methods, state.kinds[speaker], state, speaker, row)
        )
        count = _add_report(state, count, row, report)
    state.finding_count, state.heard_count = findings, count
    _count_reports(state)
    return turn


@kernel
def _count_reports(state: State) -> None:
    """Heeded or not."""
    heard, findings, count = state.heard, state.finding_count, state.heard_count
    if len(state.sent) == 1:
        state.sent[0] += count - findings
    else:
        for i in range(findings, count):
            state.sent[state.groups[state.speakers[heard[i]]]] += 1
    if state.keeps_counts:
        for i in range(count):
            state.counts[heard[i], state.denials[i] ^ int(state.truth != P)] += 1
    if state.keeps_last_spoke:
        for i in range(findings, count):
            state.last_spoke[heard[i]] = state.step


@inlined
def _tally(state: State, place: int, listener: int, denial: int, heeded: bool) -> None:
    """For the report at this place in `heard`."""
    state.tallies[listener, FINDINGS if place < state.finding_count else FOR_P + denial] += heeded


@inlined
def _drop_unheeded(methods: Methods, state: State, first: int, last: int, on_mesa: bool) -> None:
    """From `heard`, which is for the agents at these turns of `playing`."""
    note_findings(state, first, last)
    kept = findings = 0
    for i in range(state.heard_count):
        row, denial, verdict = state.heard[i], state.denials[i] & 1, state.denials[i] & ~1
        listener = state.listeners[row]
        if on_mesa and verdict:
            heeded = verdict == HEEDED
        else:
            heeded = heeds(methods, state.kinds[listener], state, listener, row, 1 - 2 * denial) > 0
        _tally(state, i, listener, denial, heeded)
        state.heard[kept], state.denials[kept] = row, denial
        kept += heeded
        findings = kept if i < state.finding_count else findings
    state.finding_count, state.heard_count = findings, kept


@inlined
def _add_report(state: State, count: int, row: int, report: int) -> int:
    """With no branch: a silence is written too, and then overwritten."""
    state.heard[count], state.denials[count] = row, report < 0
    return count + (report & 1)


@inlined
def _hear(methods: Methods, state: State, count: int, weighs: bool, learns: bool, on_mesa: bool) -> None:
    i, is_large = 0, state.row_count > _CACHED_ROWS
    while i < count:
        last = min(i + BATCH, count)
        while i < last:
            row, denial, i = state.heard[i], state.denials[i] & 1, i + 1
            listener, report = state.listeners[row], float(NOT_P) if denial else float(P)
            if is_large:
                ahead = state.heard[min(i + _AHEAD, count - 1)]
                prefetch(state.densities[ahead], 0)
                prefetch(state.densities[ahead], LANES)
                prefetch(state.means, ahead)
            if weighs:
                by = factor(methods, state.cases[listener], state, listener, row, report)
                add_evidence(state, listener, denial, by)
                if on_mesa:
                    state.factors[row] = by
            if learns:
                learn(methods, state.cases[listener], state, listener, row, report)
        if learns:
            update_means(state)


@kernel
def deliver_reports(methods: Methods, state: State, count: int) -> None:
    """To the first `count` agents in `playing`."""
    for turn in range(count):
        for row in sources_of(state, state.playing[turn]):
            state.reports[row], state.factors[row] = SILENT, 1
    _listen(methods, state, 0, count, True)
    for i in range(state.heard_count):
        state.reports[state.heard[i]] = NOT_P if state.denials[i] else P


@kernel
def heed_reports(methods: Methods, state: State, count: int) -> None:
    """Those that were delivered. Where Python has decided, its verdict is in `denials`."""
    _drop_unheeded(methods, state, 0, count, True)
    remember(state, 0, count)


@kernel
def statements_on(methods: Methods, state: State, speaker: int, count: int) -> None:
    """What she would say on so many of `rows`."""
    for i in range(count):
        state.row_values[i] = say(methods, state.kinds[speaker], state, speaker, state.rows[i])


@inlined
def _list_heeded(state: State, number: int) -> int:
    count = 0
    for row in sources_of(state, number):
        count = _add_report(state, count, row, int(state.memories[row, REPORT]))
    return count


@kernel
def weigh_reports(methods: Methods, state: State, number: int) -> None:
    _hear(methods, state, _list_heeded(state, number), True, False, True)
    take_in_evidence(state, number)


@kernel
def learn_from_reports(methods: Methods, state: State, number: int) -> None:
    _hear(methods, state, _list_heeded(state, number), False, True, True)
    mix_trust(state, number)


@kernel
def update_agent(methods: Methods, state: State, number: int) -> None:
    _hear(methods, state, _list_heeded(state, number), True, True, True)
    take_in_evidence(state, number)
    _reflect(methods, state, number)


@kernel
def end_turns(state: State, first: int, last: int) -> None:
    for turn in range(first, last):
        number = state.playing[turn]
        state.findings[number] = state.new_findings[number]
        end_turn(state, number)
