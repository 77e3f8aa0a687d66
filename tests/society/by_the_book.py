"""A second, slow implementation of docs/model.md, and random societies to compare the two on.

It shares no code with Lagado. Every chance is 0 or 1, so it needs no random numbers. Where the rules leave a
choice, of turns or of new speakers, it is told what Lagado chose, and checks that this was allowed.
"""

import itertools
import math
from types import SimpleNamespace

import numpy as np
from scipy.special import expit, logit

LINK_KEYS = ("communication_chance", "threshold", "communication_trust")
AGENT_KEYS = ("credence", "inquiry_chance", "inquiry_accuracy", "inquiry_trust", "unfollow_below")
SETTINGS = {
    "trust_update": ["expectation", "expectation", "fixed", "joint"],
    "new_evidence": ["none", "none", "inquiry", "communication", "either"],
    "rewire": ["none", "random", "like_minded"],
}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


class Trust:
    """Two densities, given p (1) and given not-p (-1). They differ only for a joint listener."""

    def __init__(self, notation):
        if str(notation).startswith("beta"):
            a, b = map(int, notation[5:-1].split(","))
            self.rho = (_NODES + 1) / 2
            prior = _WEIGHTS * self.rho ** (a - 1) * (1 - self.rho) ** (b - 1)
        else:
            parts = [f"1*{part}".split("*")[-2:] for part in str(notation).split("+")]
            prior, self.rho = np.array(parts, float).T
        self.given = {1: prior / prior.sum(), -1: prior / prior.sum()}
        self.opening, self.heeded = self.given[1], []

    def reveal(self, truth):
        record = (
            self.opening * self.rho ** self.heeded.count(truth) * (1 - self.rho) ** self.heeded.count(-truth)
        )
        self.given = dict.fromkeys((1, -1), record / record.sum())

    def open_question(self, log_odds):
        self.opening = expit(log_odds) * self.given[1] + expit(-log_odds) * self.given[-1]
        self.given, self.heeded = dict.fromkeys((1, -1), self.opening), []

    def mean(self, log_odds):
        return (expit(log_odds) * self.given[1] + expit(-log_odds) * self.given[-1]) @ self.rho

    def hear(self, report, log_odds, rule):
        """Return what it adds to her log-odds on p."""
        self.heeded.append(report)
        odds = (self.given[report] @ self.rho) / (self.given[-report] @ (1 - self.rho))
        for side, density in self.given.items():
            said = side * report * math.inf if rule == "joint" else report * log_odds
            after = density * (self.rho * expit(said) + (1 - self.rho) * expit(-said))
            self.given[side] = density if rule == "fixed" else after / after.sum()
        return report * math.log(odds)


class Agent:
    def __init__(self, keys):
        vars(self).update({"agent_class": "Inquirer", "tolerance": 1} | keys)
        self.finding, self.former_side, self.was_there = 0, None, False
        self.log_odds, self.inquiry = logit(self.starting_belief), Trust(self.inquiry_trust)
        self.last_side, self.changed_at = self.side, 0
        self.found_at = self.told_at = -1

    @property
    def side(self):
        return int(np.sign(self.log_odds))


class Book:
    def __init__(self, keys):
        self.keys, self.step, self.truth = keys, 0, 1 if keys["base_rate"] else -1
        self.findings = []  # on this question, as the finders' groups
        self.agents, self.links, self.history, self.sent, self.start = {}, {}, [], [], {}
        for agent in keys["agent"]:
            self.add_agent(agent)
        self.own = {(self.agents[link["source"]], self.agents[link["target"]]): link for link in keys["link"]}
        for pair in self.own:
            self.open(*pair)
        self.apply_events()

    def add_agent(self, own):
        group = next((each for each in self.keys["group"] if each["name"] == own.get("group")), {})
        self.agents[own["name"]] = Agent(self.keys | group | {"group": "others"} | own)
        self.agents[own["name"]].was_there = self.step == 0

    def remove(self, name):
        agent = self.agents.pop(name)
        self.links = {pair: link for pair, link in self.links.items() if agent not in pair}

    def open(self, speaker, listener):
        keys = {key: getattr(listener if "trust" in key else speaker, key) for key in LINK_KEYS}
        self.links[speaker, listener] = SimpleNamespace(spoke_at=None, said=[])
        self.set_link((speaker, listener), keys | self.own.get((speaker, listener), {}))
        for source, target, event in self.history:
            if source(speaker) and target(listener):
                self.set_link((speaker, listener), event)

    def set_link(self, pair, keys):
        for key in keys.keys() & LINK_KEYS:
            setattr(self.links[pair], key, Trust(keys[key]) if "trust" in key else keys[key])

    def picker(self, names):
        if names is None or names in ("few", "others"):
            return lambda agent: names in (None, agent.group)
        return [
            self.agents.get(name) for name in (names if isinstance(names, list) else [names])
        ].__contains__

    def apply(self, event):
        if "join" in event:
            self.add_agent(event["join"])
        who, source, target = (self.picker(event.get(end)) for end in ("who", "source", "target"))
        for agent in filter(who, self.agents.values()) if event.get("reveal") else ():
            agent.log_odds = self.truth * math.inf
            for trust in self.trusts_of(agent):
                trust.reveal(self.truth)
        if event.get("new_question"):
            self.new_question()
        for agent in filter(who, self.agents.values()):
            vars(agent).update({key: event[key] for key in event.keys() & {*AGENT_KEYS, *SETTINGS}})
            agent.log_odds = logit(event["credence"]) if "credence" in event else agent.log_odds
            agent.inquiry = Trust(event["inquiry_trust"]) if "inquiry_trust" in event else agent.inquiry
            agent.last_side = agent.last_side if self.step else agent.side
        for pair in itertools.permutations(self.agents.values(), 2):
            if source(pair[0]) and target(pair[1]):
                if event.get("connect") and pair not in self.links:
                    self.open(*pair)
                if event.get("cut"):
                    self.links.pop(pair, None)
                if pair in self.links:
                    self.set_link(pair, event)
        self.history.append((source, target, event))
        for agent in [*filter(who, self.agents.values())] if event.get("leave") else ():
            self.remove(agent.name)

    def trusts_of(self, agent):
        return [
            agent.inquiry,
            *(link.communication_trust for pair, link in self.links.items() if pair[1] is agent),
        ]

    def new_question(self):
        self.findings = []
        for agent in self.agents.values():
            for trust in self.trusts_of(agent):
                trust.open_question(agent.log_odds)
            agent.log_odds, agent.finding = logit(agent.starting_belief), 0
            agent.former_side = agent.last_side if agent.was_there else None
        for link in self.links.values():
            link.spoke_at = None

    def apply_events(self):
        for event in self.keys["event"]:
            if self.step in range(event["step"], self.keys["steps"] + 1, event.get("every", 10**6)):
                self.apply(event)

    def message(self, speaker, link, log_odds, finding):
        found, told = speaker.found_at, speaker.told_at
        news = {"none": math.inf, "inquiry": found, "communication": told, "either": max(found, told)}
        if not link.communication_chance or news[speaker.new_evidence] < (link.spoke_at or -1):
            return 0
        if speaker.agent_class.endswith("Sharer"):
            return finding if speaker.agent_class == "EvidenceSharer" else min(finding, 0)
        if speaker.agent_class == "Averager":
            return 1 if log_odds >= 0 else -1
        belief = np.sign(log_odds) * (abs(log_odds) >= abs(logit(link.threshold)))
        return int(belief if link.threshold > 0.5 else -belief)

    def play(self, turns, links_after):
        """`turns` has names, or is None in a simultaneous step. `links_after` has pairs of names."""
        if self.step == 0:
            self.measures()
        self.step += 1
        self.apply_events()
        began, evidence = {agent: agent.log_odds for agent in self.agents.values()}, []
        found = {agent: agent.finding for agent in self.agents.values()}
        assert turns is None or sorted(turns) == sorted(self.agents)
        for agent in map(self.agents.get, turns or self.agents):
            old, averaged, agent.finding, agent.was_there = began[agent], [], 0, True
            if agent.inquiry_chance:
                agent.finding = self.truth if agent.inquiry_accuracy else -self.truth
                agent.log_odds += agent.inquiry.hear(agent.finding, old, agent.trust_update)
                evidence.append((agent, "found_at"))
                self.findings.append(agent.group)
            for (speaker, listener), link in self.links.items():
                shown = (speaker.log_odds, speaker.finding) if turns else (began[speaker], found[speaker])
                if listener is agent and (report := self.message(speaker, link, *shown)):
                    link.spoke_at, link.said = self.step, [*link.said, report]
                    self.sent.append(speaker.group)
                    trust, averages = link.communication_trust, agent.agent_class == "Averager"
                    is_repeat = agent.agent_class == "OnceOnlyListener" and trust.heeded[-1:] == [report]
                    if not is_repeat and not (
                        averages and abs(expit(shown[0]) - expit(old)) > agent.tolerance
                    ):
                        agent.log_odds += trust.hear(report, old, agent.trust_update) * (not averages)
                        averaged += [shown[0]] * averages
                        evidence.append((agent, "told_at"))
            if averaged:
                agent.log_odds = logit(expit([agent.log_odds, *averaged]).mean())
        for agent, kind in evidence:
            setattr(agent, kind, self.step)
        for agent in self.agents.values():
            if agent.side != agent.last_side:
                agent.last_side, agent.changed_at = agent.side, self.step
            self.unfollow(agent, links_after)

    def unfollow(self, listener, links_after):
        heard = {speaker for speaker, other in self.links if other is listener}
        dropped = [speaker for speaker in heard if self.trust(speaker, listener) < listener.unfollow_below]
        allowed = [
            each
            for each in self.agents.values()
            if each not in {*heard, listener}
            and (
                listener.rewire == "random"
                or (listener.rewire == "like_minded" and each.side == listener.side)
            )
        ]
        chosen = [each for each in allowed if (each.name, listener.name) in links_after]
        assert len(chosen) == min(len(dropped), len(allowed))
        for speaker in dropped:
            del self.links[speaker, listener]
        for speaker in chosen:
            self.open(speaker, listener)

    def trust(self, speaker, listener):
        return self.links[speaker, listener].communication_trust.mean(listener.log_odds)

    def link_rows(self):
        return {
            (speaker.name, listener.name): [
                *(link.communication_chance, link.threshold, self.trust(speaker, listener), len(link.said)),
                _mean([report == self.truth for report in link.said]),
            ]
            for (speaker, listener), link in self.links.items()
        }

    def measures(self):
        found = self.measures_of(None)
        for group in ("few", "others") if self.keys["group"] else ():
            found |= {f"{name}[{group}]": value for name, value in self.measures_of(group).items()}
        return found

    def measures_of(self, group):
        agents = [*filter(self.picker(group), self.agents.values())]
        links = [pair for pair in self.links if pair[1] in agents]
        credences = expit([agent.log_odds for agent in agents])
        in_truth = credences if self.truth == 1 else 1 - credences
        right, wrong = (_mean([each.side == side for each in agents]) for side in (self.truth, -self.truth))
        levels = {
            "polarization": math.sqrt(_mean((credences - _mean(credences)) ** 2)),
            "mean_credence": _mean(credences),
            "veritistic_value": _mean(in_truth),
        }
        self.start[group] = self.start[group] if self.step else levels
        verdicts = {
            "true_consensus": right >= 0.9,
            "false_consensus": wrong >= 0.9,
            "split": max(right, wrong) < 0.9,
            "majority": 1 if right > 0.5 else 0 if wrong > 0.5 else 0.5,
            "settled_at": max([0, *(agent.changed_at for agent in agents)]),
            "ideal_value": 1 if any(group in (None, each) for each in self.findings) else 0.5,
            "alignment": _correlation([(a.side, a.former_side) for a in agents if a.former_side is not None]),
        }
        return {
            **levels,
            **{f"{name}_change": value - self.start[group][name] for name, value in levels.items()},
            **{name: float(value) if agents else math.nan for name, value in verdicts.items()},
            "messages": sum(group in (None, each) for each in self.sent),
            "brier": _mean((1 - in_truth) ** 2),
            "believers": _mean([agent.side == 1 for agent in agents]),
            "extremity": _mean(abs(2 * credences - 1)),
            "trust_in_allies": _mean([self.trust(a, b) for a, b in links if a.side * b.side == 1]),
            "trust_in_opponents": _mean([self.trust(a, b) for a, b in links if a.side * b.side == -1]),
            "homophily": _mean([a.side * b.side == 1 for a, b in links]),
            "agent_count": len(agents),
            "link_count": len(links),
            "truth": float(self.truth == 1),
        }


def _mean(values):
    return np.mean(values) if len(values) else math.nan


def _correlation(pairs):
    varies = all(len({pair[i] for pair in pairs}) > 1 for i in (0, 1))
    return abs(np.corrcoef(np.transpose(pairs))[0, 1]) if varies else math.nan


def any_value(random, key):
    if key in SETTINGS:
        return random.choice(SETTINGS[key])
    if key.endswith("trust"):
        point, beta = random.uniform(0.3, 0.8), f"beta({random.randint(1, 4)}, {random.randint(1, 4)})"
        return random.choice([point, beta, beta, "0.5*0.5 + 0.5*1", f"0.2*0 + 0.5*{point} + 0.3*1"])
    if key.endswith(("chance", "accuracy")):
        return random.choice([0, 1, 1])
    return (
        random.choice([0, random.uniform(0.3, 0.7)]) if key == "unfollow_below" else random.uniform(0.1, 0.9)
    )


def some_values(random, keys, least=0):
    return {
        key: any_value(random, key) for key in random.sample(keys, random.randint(least, min(3, len(keys))))
    }


TRAITS = ["starting_belief", *AGENT_KEYS[1:], *LINK_KEYS, *SETTINGS]


def any_scenario(random, steps=6):
    names, has_group = [*"ABCDEF"[: random.randint(3, 6)]], random.random() < 0.5

    def picked(end):
        choices = [None, random.choice(names), random.sample(names, 2), *["few", "others"] * has_group]
        return {end: choice} if (choice := random.choice(choices)) else {}

    def any_event():
        kind, step = random.choice(["who", "set", "cut", "connect"]), {"step": random.randint(0, steps)}
        if kind == "who":
            return step | picked("who") | some_values(random, AGENT_KEYS, 1)
        values = {} if kind == "cut" else some_values(random, LINK_KEYS, kind == "set")
        return step | picked("source") | picked("target") | values | ({} if kind == "set" else {kind: True})

    pairs = [*itertools.permutations(names, 2)]
    return {key: any_value(random, key) for key in TRAITS} | {
        "steps": steps,
        "base_rate": random.choice([0, 1]),
        "schedule": random.choice(["simultaneous", "random_order"]),
        "group": [{"name": "few"} | some_values(random, TRAITS)] * has_group,
        "agent": [
            {"name": name, "starting_belief": random.uniform(0.05, 0.95)}
            | some_values(random, TRAITS)
            | ({"group": "few"} if has_group and name in "AB" else {})
            for name in names
        ],
        "link": [
            {"source": source, "target": target} | some_values(random, LINK_KEYS)
            for source, target in random.sample(pairs, random.randint(2, len(pairs)))
        ],
        "event": [any_event() for _ in range(random.randint(0, 5))],
    }


def with_memory_and_questions(random, keys):
    """The same scenario, with ready-made agents, and events of the kinds that it lacks."""

    def any_class(rule):
        name = random.choice(
            ["Inquirer", "OnceOnlyListener", "EvidenceSharer", "SelectiveSharer", "Averager"]
        )
        if name == "Averager":
            return {"agent_class": name, "tolerance": random.uniform(0.1, 0.7), "trust_update": rule}
        return {"agent_class": name}

    def any_event():
        event, kind = (
            {"step": random.randint(1, keys["steps"])},
            random.choice(["reveal", "new_question", "both"]),
        )
        event |= dict.fromkeys(["reveal", "new_question"] if kind == "both" else [kind], True)
        event |= (
            {"who": random.choice(keys["agent"])["name"]}
            if "reveal" in event and random.random() < 0.5
            else {}
        )
        return event | ({"every": random.randint(1, 3)} if random.random() < 0.3 else {})

    newcomer = {"name": "Z", "starting_belief": random.uniform(0.05, 0.95)} | any_class("fixed")
    step = random.randint(1, keys["steps"])
    comings_and_goings = [
        {"step": step, "join": newcomer, random.choice(["source", "target"]): "Z", "connect": True},
        {"step": random.randint(1, keys["steps"]), "who": "C", "leave": True},
    ]
    events = [*keys["event"], *(any_event() for _ in range(random.randint(1, 3)))]
    events += random.sample(comings_and_goings, random.randint(0, 2))
    agents = [agent | any_class("expectation") for agent in keys["agent"]]
    return keys | {"agent": agents, "event": random.sample(events, len(events))}
