"""The lessons. tests/dashboard/test_lessons.py checks what each of them claims, over many seeds."""

from dataclasses import dataclass, field

from lagado.dashboard.runs import Keys


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    question: str
    watch: str
    why: str
    then: str
    keys: Keys
    changes: Keys = field(default_factory=dict)  # what the Compare view sets beside it
    view: str = "society"


SOCIETY_LESSONS = (
    Lesson(
        "inquirer",
        "One inquirer comes to distrust good evidence",
        question="Ada doubts p, which is true. Her instrument is right three times in four, and she starts by "
        "trusting it a little. Will 30 readings bring her round?",
        watch="Her credence rises at first. Then her trust falls through 0.5, and her credence follows it down.",
        why="She can judge the instrument only by her own beliefs. Most readings surprise her, so she marks it "
        "down faster than it moves her. Once her trust is below 0.5, each true reading counts against p.",
        then="Open Compare. With her trust held fixed, the same readings nearly always bring her round.",
        keys={
            "starting_belief": 0.2,
            "inquiry_chance": 1,
            "inquiry_accuracy": 0.75,
            "inquiry_trust": "normal(0.6, 0.2)",
            "agent": [{"name": "Ada"}],
        },
        changes={"trust_update": "fixed"},
    ),
    Lesson(
        "parting",
        "Two hear the same and part ways",
        question="Ada leans to p and Ben to not-p. They trust a witness equally, and she tells both that p, at "
        "every step. Will they come to agree?",
        watch="Both move towards p at first. Then Ben's trust drops below 0.5, and he turns back.",
        why="The same words are expected by Ada and unexpected by Ben. So her trust grows and his shrinks, "
        "until he takes the witness for a reliable guide to what is false.",
        then="Open Compare. With trust held fixed, both end up believing the witness.",
        keys={
            "inquiry_chance": 0,
            "communication_chance": 1,
            "threshold": 0.9,
            "communication_trust": "normal(0.58, 0.2)",
            "agent": [
                {"name": "Witness", "starting_belief": 0.99},
                {"name": "Ada", "starting_belief": "uniform(0.55, 0.7)"},
                {"name": "Ben", "starting_belief": "uniform(0.15, 0.25)"},
            ],
            "link": [{"source": "Witness", "target": "Ada"}, {"source": "Witness", "target": "Ben"}],
        },
        changes={"trust_update": "fixed"},
    ),
    Lesson(
        "split",
        "An undecided group splits",
        question="Fifty honest people start near 0.5, with evidence that favours the truth, and a little trust in "
        "each other. Where do they end?",
        watch="The histogram parts in two. In the matrix, green blocks form within the camps and purple ones "
        "between them.",
        why="A slight leaning decides whose words seem right. Trust follows agreement and agreement follows trust, "
        "until each camp reads the other's testimony as evidence for its own side.",
        then="Click an agent to see whom she trusts. Then ask whether this run is typical: nine in ten split.",
        keys={"communication_trust": "normal(uniform(0.5, 0.55), 0.2)"},
        changes={"trust_update": "joint"},
    ),
    Lesson(
        "extreme",
        "A like-minded group grows extreme",
        question="Thirty honest people all lean a little to not-p. Nobody gathers any evidence: they only talk. "
        "Should their confidence change?",
        watch="Nearly every line dives to certainty in a falsehood. Switch to log-odds to see that it never stops.",
        why="Each treats every remark as fresh, independent evidence, though it is only the group's first leaning "
        "coming round again. Agreement also raises trust, so each echo counts for more.",
        then="Open Compare. If they may speak again only after a result of their own, they grow less extreme.",
        keys={
            "agents": 30,
            "starting_belief": "uniform(0.3, 0.45)",
            "inquiry_chance": 0,
            "communication_chance": 0.1,
            "threshold": "uniform(0.531, 0.8)",
            "communication_trust": "normal(0.6, 0.2)",
        },
        changes={"new_evidence": "inquiry"},
    ),
    Lesson(
        "liar",
        "A liar becomes informative",
        question="A well-informed liar always tells Ada the opposite of what she believes. Ada has good evidence "
        "of her own. Would Ada be better off not listening?",
        watch="Ada's trust in the liar sinks below 0.5. Click Ada: from then on, hearing not-p raises her credence.",
        why="Her own inquiry tells her what to expect, so she can catch the liar out. A source that is reliably "
        "wrong is as useful as one that is reliably right.",
        then="Open Compare with log-odds on. In nine runs of ten she ends surer of the truth with the liar than without.",
        keys={
            "starting_belief": 0.5,
            "inquiry_chance": 1,
            "inquiry_accuracy": 0.85,
            "inquiry_trust": "normal(0.8, 0.1)",
            "communication_chance": 0.7,
            "threshold": 0.05,
            "communication_trust": "normal(0.55, 0.2)",
            "agent": [{"name": "Liar", "inquiry_accuracy": 0.95}, {"name": "Ada"}],
            "link": [{"source": "Liar", "target": "Ada"}],
        },
        changes={"communication_chance": 0},
    ),
    Lesson(
        "cure",
        "What stops polarization, and at what cost",
        question="Two honest groups have the same luck, but in B people start by trusting each other much more. "
        "Does B split? Is it nearer the truth?",
        watch="A usually splits, and B nearly always agrees. Press New seed a few times, and note what B agrees on.",
        why="High trust lets the first small majority carry everyone before the evidence has been heard. B agrees on "
        "the falsehood in nearly half of all runs, and A in fewer than one in eight. B's mean error is higher too.",
        then="Sweep the trust in others to see the trade. Then set the network to Nobody talks: the error is lowest of all.",
        keys={},
        changes={"communication_trust": "normal(0.85, 0.2)"},
        view="compare",
    ),
)

READER_LESSONS = (
    Lesson(
        "reading",
        "Why reading more does not settle it",
        question="Theory A is true, and honest articles support it 65% of the time. But three articles in ten are "
        "deceptions, and the readers suspect as much. Will 500 articles convince them?",
        watch="The lines gather at the dashed limit, well short of 1. The map narrows to two ridges, never to a point.",
        why="Articles reveal only the share that supports A. Theory A with some deception explains that share, and so "
        "does theory B with more. Further reading sharpens both stories and cannot choose between them.",
        then="In Settings, raise Own tests to 0.2. Honest tests of their own carry the readers past the limit.",
        keys={"a": 0.65, "b": 0.65, "true_deception": 0.3, "true_slant": 0.35, "steps": 500},
        view="reader",
    ),
)
