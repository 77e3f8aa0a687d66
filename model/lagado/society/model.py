"""The Mesa model."""

from lagado.society.events import apply_events
from lagado.society.evidence import note_evidence, require_evidence
from lagado.society.following import unfollow
from lagado.society.plumbing.stepping import SteppingSociety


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
        """The paper's step is `update_all_at_once`. Each `apply` is idle unless a scenario needs it."""
        self.draw_luck()  # which inquiries and links are used in this step
        self.apply(apply_events)
        self.apply(require_evidence)
        if self.settings.schedule == "simultaneous":
            self.update_all_at_once()
        else:
            self.take_turns()
        self.apply(note_evidence)
        self.apply(unfollow)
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
