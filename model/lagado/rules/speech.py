"""Who reports what: inquiry, thresholds and the new-evidence requirement."""

from lagado.rules import chance
from lagado.rules.compiling import inlined, rule
from lagado.rules.state import (
    FROM_COMMUNICATION,
    FROM_INQUIRY,
    NOT_P,
    OWN_SIDE,
    RANDOM,
    SILENT,
    Array,
    P,
    Record,
)


@rule
def draw_uses(keys: Array, chances: Array, step: int, used: Array) -> None:
    """Decide which inquiries give a result in this step, and which links are used."""
    at = chance.position(chance.USE, step)
    for number in range(len(keys)):
        used[number] = chance.uniform(keys[number], at) < chances[number]


@rule
def finding(agents: Array, keys: Array, number: int, step: int) -> int:
    """An inquiry's result, which is p with the agent's accuracy."""
    luck = chance.uniform(keys[number], chance.position(chance.FINDING, step))
    return P if luck < agents[number].inquiry_accuracy else NOT_P


@rule
def speak(agents: Array, sources: Array, keys: Array, links: Array, step: int, said: Array) -> None:
    """A speaker who is sure enough says what she believes, or on a misleading link the opposite."""
    for number in links:
        link = sources[number]
        speaker = agents[link.speaker]
        if link.side == RANDOM:
            said[number] = (
                P if chance.uniform(keys[number], chance.position(chance.COIN, step)) < 0.5 else NOT_P
            )
        else:
            said[number] = link.side * speaker.leaning * (speaker.doubt <= link.doubt_limit)


@inlined
def set_threshold(link: Record, threshold: float, side: int) -> None:
    """C ≥ T or C ≤ 1 − T means that the speaker's doubt is at most the lesser of T and 1 − T."""
    link.threshold = threshold
    link.side = int(threshold > 0.5) - int(threshold < 0.5) if side == OWN_SIDE else side
    limit = min(threshold, 1 - threshold)
    # Equality counts as typed, whatever floating point makes of 1 − 0.7.
    link.doubt_limit = limit + min(1e-13 * limit + 2.3e-16, 1e-3 * limit)


@rule
def require_evidence(agents: Array, sources: Array, used: Array) -> None:
    """Close each link whose speaker has had no new evidence since it last spoke."""
    for number in range(len(agents), len(sources)):
        link = sources[number]
        speaker = agents[link.speaker]
        used[number] &= (speaker.new_evidence == 0) | (speaker.last_evidence >= link.last_spoke)


@rule
def note_evidence(agents: Array, sources: Array, reporters: Array, step: int) -> None:
    for number in reporters:
        source = sources[number]
        listener = agents[source.listener]
        source.last_spoke = step
        if listener.new_evidence & (FROM_INQUIRY if number < len(agents) else FROM_COMMUNICATION):
            listener.last_evidence = step


@rule
def count_reports(sources: Array, said: Array, reporters: Array) -> None:
    for number in reporters:
        sources[number].reports[int(said[number] > 0)] += 1


@rule
def pick_reporters(said: Array, candidates: Array, out: Array) -> int:
    """List the candidates who said something, and return how many there are."""
    count = 0
    for number in candidates:
        out[count] = number
        count += said[number] != SILENT
    return count
