"""A draft of a paper's methods, from the record of an experiment. It needs none of the user's code."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from lagado.experiment.storage.record import Record, cell_keys
from lagado.scenario.notes import counted, label_text
from lagado.scenario.schema import OPTIONAL_KEYS

_MOST_VALUES = 12
_SOURCES = (
    "Pallavicini, Hallsson and Kappel (2021). Polarization in groups of Bayesian agents. Its appendices set "
    "out the model, after Angere (2010), Olsson (2013), and Angere and Olsson (2017).",
    "The Lagado contributors. Lagado: Bayesian agents who inquire, testify, learn whom to trust, and "
    "polarize. Version {lagado}.",
)


class Markdown(str):
    """Text that a notebook shows formatted, and a prompt shows as it is."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return str(self)


def methods_of(record: Record, trials: list[int]) -> Markdown:
    """`trials` is how many each cell holds."""
    cells = [_settings(record, number) for number in range(len(record["cells"]))]
    columns = {key: [cell.get(key) for cell in cells] for key in dict.fromkeys(chain(*cells))}
    labels = {axis: [cell["labels"].get(axis) for cell in record["cells"]] for axis in record["axes"]}
    others = {key: values for key, values in columns.items() if key not in labels}
    companions = {axis: _set_by(values, others) for axis, values in labels.items()}
    shown, cases = {key: _values(values) for key, values in columns.items()}, []
    for axis, keys in companions.items():
        rows = dict.fromkeys(
            zip(map(_text, labels[axis]), *(map(_text, columns[key]) for key in keys), strict=True)
        )
        if keys and len(rows) <= _MOST_VALUES:
            shown |= dict.fromkeys(keys, f"By {_code(axis)}, below")
            cases.append(_table(map(_code, [axis, *keys]), (map(_code, row) for row in rows)))
    sources = [f"- {source.format_map(record['versions'])}" for source in _SOURCES]
    parts = [
        _paragraph(record, trials, companions),
        _table(["Setting", "Value"], ([_code(key), text] for key, text in shown.items())),
        *cases,
        "Sources to cite:",
    ]
    return Markdown("\n\n".join([*parts, "\n".join(sources)]))


def _set_by(labels: list[Any], columns: Mapping[str, list[Any]]) -> list[str]:
    """The settings that change with an axis, and with nothing else."""
    cases = list(map(_text, labels))
    texts = {key: list(map(_text, values)) for key, values in columns.items()}
    return [
        key
        for key, its in texts.items()
        if len(set(its)) > 1 and len(set(zip(cases, its, strict=True))) == len(set(cases))
    ]


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    top, *body = (list(row) for row in (header, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (top, ["---"] * len(top), *body))


def _paragraph(record: Record, trials: list[int], companions: Mapping[str, list[str]]) -> str:
    versions, cells = record["versions"], len(record["cells"])
    seeds = list(dict.fromkeys(cell_keys(record, number)["seed"] for number in range(cells)))
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items() if name != "lagado")
    most = counted(max(trials), "trial")
    design = f"We ran {min(trials):,} to {most}" if min(trials) < max(trials) else f"We ran {most}"
    if cells > 1:
        axes = (
            _code(axis) + (f" (with {', '.join(map(_code, keys))})" if keys else "")
            for axis, keys in companions.items()
        )
        design += f" in each of {cells:,} cells, varying {' and '.join(axes)}"
    sentences = [
        "We simulated the Laputa model of Angere and Olsson, as set out by Pallavicini, Hallsson and Kappel "
        f"(2021), with Lagado {versions['lagado']} ({libraries}).",
        "In each step, agents may inquire whether a proposition is true, and report to those who listen to "
        "them. From what she hears, the standard agent updates her credence and her trust in each source.",
        f"{design}, with the settings below and the seed{'s' * (len(seeds) > 1)} {_values(seeds)}.",
        "A setting that is a distribution was drawn afresh in each trial, except that a distribution of "
        "trust is an agent's prior over her source's reliability.",
    ]
    if cells > 1 and len(seeds) == 1:
        sentences.append("The cells shared their random numbers, so their trials can be compared in pairs.")
    for earlier in dict.fromkeys(each["lagado"] for each in record.get("earlier_versions", ())):
        if earlier != versions["lagado"]:
            sentences.append(f"The first trials were run with Lagado {earlier}.")
    own = [*record["agent_code"], *record["network_code"], *record["measures"], *record.get("edits", ())]
    if own:
        sentences.append(f"Our own code gave {', '.join(map(_code, own))}.")
    sentences.append("Measures are means over trials, at the last step unless stated.")
    return " ".join(sentences)


def _settings(record: Record, cell: int) -> dict[str, Any]:
    """With the defaults that a record leaves out, and a fixed network by its size."""
    keys = cell_keys(record, cell)
    if "agent" in keys:
        agents, links = keys.pop("agent"), keys.pop("link", [])
        own = sorted({key for table in (*agents, *links) for key in table} - {"name", "source", "target"})
        values = f", some with their own {', '.join(own)}" if own else ""
        keys = {
            "network": f"fixed: {counted(len(agents), 'agent')} and {counted(len(links), 'link')}{values}"
        } | keys
    keys |= {key: default for key, default in OPTIONAL_KEYS.items() if key not in keys}
    tables = dict(_tables(keys))
    labels = record["cells"][cell]["labels"]
    left_out = ("seed", "trial", "trials", "group", "event")
    return {key: value for key, value in (labels | keys).items() if key not in left_out} | tables


def _tables(keys: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for heading in ("group", "event"):
        for number, table in enumerate(keys.get(heading, ()), 1):
            yield f"{heading} {number}", _text(table)[1:-1]


def _values(values: list[Any]) -> str:
    texts = list(dict.fromkeys(map(_text, values)))
    if len(texts) <= _MOST_VALUES:
        return "; ".join(map(_code, texts))
    if all(isinstance(value, int | float) for value in values):
        return f"{len(texts):,} values from {_text(min(values))} to {_text(max(values))}"
    return f"{len(texts):,} values, from {_code(texts[0])} to {_code(texts[-1])}"


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return "none" if value is None else str(value).lower() if isinstance(value, bool) else label_text(value)


def _code(text: str) -> str:
    """So that a user's text stays text, also in a table."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return fence + padding + " ".join(text.replace("|", "\\|").split()) + padding + fence
