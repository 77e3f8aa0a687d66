"""The values of the `agents` and `network` keys: a size, and a recipe for links."""

import ast
import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.networks.roster import Roster
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import call_from, number_from, probability_from, syntax_tree

# Each generator's parameters. k and m are whole numbers; the rest are probabilities, which may be drawn.
GENERATORS: dict[str, tuple[str, ...]] = {
    "random": ("d",),
    "laputa": ("d",),
    "none": (),
    "complete": (),
    "ring": (),
    "star": (),
    "wheel": (),
    "lattice": (),
    "erdos_renyi": ("p",),
    "small_world": ("k", "p"),
    "scale_free": ("m",),
    "communities": ("k", "p_in", "p_out"),
}


@dataclass(frozen=True)
class Size:
    """The number of agents: drawn evenly from `least` to `most`, ends included.

    If `rounded`, it is a continuous draw that is then rounded, so each end has half the chance of the rest.
    """

    least: int
    most: int
    rounded: bool = False

    @property
    def as_typed(self) -> int | str:
        form = "round(uniform({}, {}))" if self.rounded else "integers({}, {})"
        return self.least if self.least == self.most else form.format(self.least, self.most)


@dataclass(frozen=True)
class GeneratedNetwork:
    """A network drawn afresh for each trial."""

    kind: str
    count: int
    probabilities: tuple[Distribution, ...]
    as_typed: str

    def check_fits(self, agents: int) -> None:
        needed = self.count + (self.kind == "scale_free")
        if agents < needed:
            raise InputError(
                f"{self.as_typed} needs at least {needed:,} agents, but there may be {agents:,}."
            )

    def most_links(self, agents: int) -> int:
        """How many links the densest draw of the parameters gives, on average."""
        highs = [probability.bounds[1] for probability in self.probabilities]
        others = agents - 1
        sources = {"none": 0, "complete": others, "ring": 2, "star": 2, "wheel": 4, "lattice": 4}
        match self.kind:
            case "random" | "laputa":
                each = max(1.0, highs[0] * others + 0.5) // 1
            case "erdos_renyi":
                each = highs[0] * others
            case "small_world":
                each = self.count
            case "scale_free":
                each = 2 * self.count
            case "communities":
                inside = agents / self.count
                each = highs[0] * inside + highs[1] * (agents - inside)
            case _:
                each = sources[self.kind]
        return math.ceil(agents * min(each, others))


NetworkFunction = Callable[[np.random.Generator], Any]


@dataclass(frozen=True)
class DrawnNetwork:
    """A user's function that draws a networkx graph for each trial. One draw stands for all, in checks."""

    function: NetworkFunction
    sample: Roster

    @property
    def name(self) -> str:
        return _name_of(self.function)

    @property
    def as_typed(self) -> str:
        """A file can hold only the name. `stands_for_a_function` knows this form."""
        return f"function({self.name})"


def _name_of(function: NetworkFunction) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def stands_for_a_function(value: object) -> bool:
    return isinstance(value, str) and value.startswith("function(")


def draw_graph(function: NetworkFunction, seed: int, trial: int) -> Any:
    graph = function(np.random.default_rng([seed, trial, 1]))
    if not hasattr(graph, "to_directed"):
        raise InputError(f"{_name_of(function)} must return a networkx graph, but gave {quoted(graph)}.")
    return graph


def parse_size(value: object) -> Size:
    if isinstance(value, Size):
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        value = quoted(value) if isinstance(value, int) else str(value)
    if isinstance(value, str):
        node = syntax_tree(value.strip())
        name, arguments = call_from(node) or ("integers", [node, node])
        if rounded := name == "round" and len(arguments) == 1:
            name, arguments = call_from(arguments[0]) or ("", [])
        if name == ("uniform" if rounded else "integers") and len(arguments) == 2:
            least, most = (_whole("the number of agents", end, 1) for end in arguments)
            if least > most:
                raise InputError(f"put the lower end first: {name}({most}, {least}).")
            return Size(least, most, rounded and least < most)
    raise InputError(
        f'expected a whole number or a range such as "integers(2, 20)", but got {quoted(value)}.'
    )


def names_a_file(text: str) -> bool:
    """Whether the value of `network` is a path: it has a folder or an ending, and is not a call."""
    is_call = re.fullmatch(r"\s*\w+\s*\(([^)]*|.*\)\s*)", text, re.DOTALL)
    return not is_call and bool(re.search(r"[/\\]|\.[A-Za-z#][^.()]*$", text[-1000:]))


def parse_network(text: str) -> GeneratedNetwork:
    if stands_for_a_function(text):
        raise InputError(
            f"{quoted(text)} stands for a Python function, which no file can hold. "
            "Give it again in Python, as network=your_function."
        )
    name, arguments = call_from(syntax_tree(text.strip())) or (text, [])
    if name not in GENERATORS:
        raise InputError(
            f"there is no network {quoted(name)}. {suggestion(name, GENERATORS)} "
            'A file with no ending needs its folder, as in "./edges".'
        )
    parameters = GENERATORS[name]
    if len(arguments) != len(parameters):
        form = f"{name}({', '.join(parameters)})" if parameters else f"{name}, with no parameters"
        raise InputError(f"write it as {form}.")
    count = 0
    if parameters and parameters[0] in ("k", "m"):
        count = _whole(f"{parameters[0]} in {name}", arguments[0], 2 if name == "small_world" else 1)
        arguments = arguments[1:]
    return GeneratedNetwork(name, count, tuple(map(probability_from, arguments)), text.strip())


def _whole(name: str, node: ast.expr, least: int) -> int:
    number = number_from(node)
    if number is None or not number.is_integer() or not least <= number <= limits.AGENTS:
        found = "" if number is None else f", but is {number:.10g}"
        raise InputError(f"{name} must be a whole number from {least} to {limits.AGENTS:,}{found}.")
    return int(number)
