"""The Mesa model."""

from __future__ import annotations

from lagado.society.events import apply_events
from lagado.society.evidence import note_evidence, require_evidence
from lagado.society.following import unfollow
from lagado.society.plumbing.on_mesa.stepping import SteppingSociety


def inquire_speak_and_update(society: Society) -> None:
    """The paper's step."""
    if society.settings.schedule == "simultaneous":
        society.update_all_at_once()
    else:
        society.take_turns()


# The order of things in a step, on both drivers. All but the paper's are idle unless a scenario needs them.
PHASES = (apply_events, require_evidence, inquire_speak_and_update, note_evidence, unfollow)


class Society(SteppingSociety):
    """Agents on a directed network, who inquire, speak and update.

    Args:
        file: A scenario file, or a checked Scenario.
        rng: The seed. If None, it is the scenario's `seed`, or else one is drawn.
        trial: Which of the seed's trials to play. It is the same as that trial of `lagado.run`.
        record_credences: Collect each agent's credence at every step.
        record_trust: Collect each link's trust at every step, in the table "trust".
        kwargs: Scenario keys, which override the file's.
    """

    def step(self) -> None:
        self.draw_luck()  # which inquiries and links are used in this step
        for phase in PHASES:
            self.play_phase(phase)
        self.collect()  # the measures

    def update_all_at_once(self) -> None:
        """Everyone inquires and speaks before anyone updates, so all hear the society as the step began."""
        self.ask_to_speak(self.members)
        with self.hearing():  # They inquire, and their reports arrive. New credences show as the block ends.
            self.agents.do("update")

    def take_turns(self) -> None:
        """In a fresh random order. Those who come later hear what the earlier ones now believe."""
        self.ask_to_speak(self.members)  # what each will say until she has had her turn
        for agent in self.random_order():
            with self.hearing(agent):
                agent.update()
            self.ask_to_speak([agent])  # and from then on
