"""The agents' methods, as the engine is handed them, and the calls by which its loops run them.

Each call takes the methods, a case, the state and an agent's number. It inlines the method of every class,
and the case picks one. A method that gives an impossible value raises, with no message: Python can say more.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, errors

from lagado.engine.compiler.freezing import is_users
from lagado.engine.compiler.kernels import Kernel, emit_call, inlined, intrinsic, specialised
from lagado.engine.compiler.lanes import LANES, Lanes, as_lanes, at_most, lanes_type, load, spread, store
from lagado.engine.compiler.like_python.numbers import NumberType, may_be
from lagado.engine.compiler.views import ViewType, make_view, reason_in, unsupported
from lagado.engine.playing.beliefs import set_credence
from lagado.engine.playing.trust import multiply, nodes_of
from lagado.engine.state import SILENT

Case = tuple[Callable[..., Any], ViewType]  # a function, and the view that is its first argument
RULES = 3  # For `factor` and `learn`, the case is RULES × an agent's kind + her trust_update.
_BY_NAME: dict[str, "Methods"] = {}
# For each call: whether a source follows the agent, how many integers come next, and if it gives a number.
_CALLS = {
    "observe": (True, 0, True),
    "say": (True, 0, True),
    "heeds": (True, 1, True),
    "factor": (True, 1, True),
    "learn": (True, 1, False),
    "reflect": (False, 2, False),
    "score": (True, 1, False),
}


class _MethodsType(types.Opaque):
    """It holds only a name, so that numba's cache can store it."""


extending.register_model(_MethodsType)(extending.models.OpaqueModel)
extending.unbox(_MethodsType)(lambda _, none, c: extending.NativeValue(none))


class _EntryPoints(dict[Kernel, Callable[..., Any]]):
    """Each kernel as compiled with some methods, for calls so short that `Kernel.__call__` would show."""

    def __init__(self, methods: "Methods") -> None:
        self._methods = methods

    def __missing__(self, kernel: Kernel) -> Callable[..., Any]:
        return self.setdefault(kernel, kernel.using(self._methods)._compiled.entry_point)


class Methods:
    """`cases` has None for a case that never comes up. Only `built_in` ones are kept between processes."""

    maker: tuple[Any, ...]  # the function and arguments that give it again, if a pickled Society may hold it

    def __init__(
        self, name: str, cases: dict[str, Sequence[Case | None]], source: ViewType, built_in: bool
    ) -> None:
        self.type, self.cases, self.source, self.built_in = _MethodsType(name), cases, source, built_in
        self.helpers = (reweigh, set_credence.function)  # what the methods call in the engine
        self.entry_points = _EntryPoints(self)
        _BY_NAME[name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.maker

    def compile(self, call: str, case: Case) -> Any:
        has_source, numbers, gives_number = _CALLS[call]
        result = specialised(case[0], (case[1], *[self.source] * has_source, *[types.int64] * numbers))
        gives = _usually_given_by(result)
        if call == "heeds":
            if not isinstance(gives, types.Boolean | NumberType) or may_be(
                gives, float, np.float64, np.int64
            ):
                raise unsupported("it does not always return True or False")
        elif call == "reflect" and result.signature.return_type != types.none:
            raise unsupported("it may return a value")
        elif gives_number:
            _require_number(result)
        return result

    def fault_in(self, call: str, case: Case) -> str | None:
        """Why it cannot be compiled, if it cannot."""
        try:
            self.compile(call, case)
        except Exception as error:  # numba has many kinds.
            return reason_in(error) or "numba cannot compile it"
        return None


def _usually_given_by(result: Any) -> Any:
    """A method may have a way to end without a `return`. Casting its None to this gives up."""
    kind = result.signature.return_type
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def _require_number(result: Any) -> None:
    kind = _usually_given_by(result)
    if not isinstance(kind, types.Integer | types.Float) or may_be(kind, bool, np.bool_):
        raise unsupported("it does not always return a number")


def _checked_report(report: float) -> int:
    # Only −1, 0 and 1 pass. Comparing with each would branch on the report, which is unpredictable.
    if (report + 1.0) * report * (report - 1.0) != 0:
        raise ValueError
    return int(report)


def _call_of(name: str) -> Any:
    has_source, _, gives_number = _CALLS[name]
    gives = types.float64 if name == "factor" else types.int64

    @intrinsic
    def call(_: Any, methods: Any, case: Any, state: Any, number: Any, *others: Any) -> Any:
        handed = _BY_NAME[methods.name]
        results = {each: handed.compile(name, each) for each in handed.cases[name] if each}

        def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
            if not results:  # They all run in Python.
                return context.get_constant(gives, 0)
            given = zip(cgutils.unpack_tuple(code, values[4]), others, strict=True)
            rest = [context.cast(code, value, kind, types.int64) for value, kind in given]
            if has_source:
                rest[0] = make_view(code, values[2], rest[0])
            out = cgutils.alloca_once(code, context.get_value_type(gives))
            blocks, end = {each: code.append_basic_block() for each in results}, code.append_basic_block()
            switch = code.switch(values[1], next(iter(blocks.values())))
            for index, each in enumerate(handed.cases[name]):
                if each:
                    switch.add_case(values[1].type(index), blocks[each])
            for each, result in results.items():
                code.position_at_end(blocks[each])
                value = emit_call(context, code, result, [make_view(code, values[2], values[3]), *rest])
                if gives_number:
                    kind = _usually_given_by(result)
                    value = context.cast(code, value, result.signature.return_type, kind)
                    if name == "heeds":
                        value, kind = context.cast(code, value, kind, types.boolean), types.boolean
                    if name in ("observe", "say") and not handed.built_in:
                        value = emit_call(context, code, specialised(_checked_report, (kind,)), [value])
                    else:
                        value = context.cast(code, value, kind, gives)
                    code.store(value, out)
                code.branch(end)
            code.position_at_end(end)
            return code.load(out)

        return gives(methods, types.int64, state, types.int64, types.StarArgTuple.from_types(others)), emit

    return call


observe, say, heeds, factor, learn, reflect, score = map(_call_of, _CALLS)


@inlined
def reweigh(agent: Any, source: Any, right: float, wrong: float, given: float = SILENT) -> None:
    """Takes the place of the agent's method of this name."""
    state = agent._state
    if state.usual_nodes[source.number] >= 0 or not state.plan.programs[state.priors[source.number]].is_point:
        multiply(state, source.number, float(given), _likelihood, (agent, float(right), float(wrong)))


@inlined
def reweigh_finely(agent: Any, source: Any, right: float, wrong: float, given: float = SILENT) -> None:
    """On so many nodes it pays to keep her likelihood, once for expected reports and once for surprises."""
    state, row, right, wrong = agent._state, source.number, float(right), float(wrong)
    prior = state.plan.programs[state.priors[row]]
    if prior.is_point:
        return
    if state.likelihoods_of != agent.number + 1:
        state.likelihoods_of = agent.number + 1
        state.likelihood_cases[0, 0] = state.likelihood_cases[1, 0] = -1
    factors, case = state.likelihoods[int(right > wrong)], state.likelihood_cases[int(right > wrong)]
    if prior.shared_nodes < 0 or case[0] != prior.shared_nodes or case[1] != right or case[2] != wrong:
        case[0], case[1], case[2] = prior.shared_nodes, right, wrong
        nodes = nodes_of(state, row, prior)
        for at in range(0, prior.width, LANES):
            store(factors, at, _at_each_node(agent, load(nodes, at), right, wrong))
    multiply(state, row, float(given), _kept, factors)


@inlined
def _kept(reliability: Lanes, at: int, factors: Any) -> Lanes:
    return load(factors, at)


def score_report(agent: Any, source: Any, was_true: int) -> None:
    """What a reveal makes of one report."""
    agent.reweigh(source, was_true, 1 - was_true)


@inlined
def _likelihood(reliability: Lanes, at: int, context: Any) -> Lanes:
    return _at_each_node(context[0], reliability, context[1], context[2])


def _checked_likelihood(factors: Lanes) -> Lanes:
    if at_most(spread(0.0), factors) != 2**LANES - 1:
        raise ValueError
    return factors


@cache
def _compiled_likelihood(view: ViewType) -> Any:
    """For eight nodes at once if it is plain arithmetic, and otherwise for one."""
    try:
        return specialised(view.member("likelihood"), (view, lanes_type, types.float64, types.float64))
    except errors.NumbaError:
        return specialised(view.member("likelihood"), (view, types.float64, types.float64, types.float64))


@intrinsic
def _at_each_node(_: Any, view: Any, reliability: Any, right: Any, wrong: Any) -> Any:
    result = _compiled_likelihood(view)
    gives = result.signature.return_type
    if gives != lanes_type and not may_be(gives, bool, np.bool_):
        _require_number(result)

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        factors = values[1]
        if result.signature.args[1] == lanes_type:
            factors = as_lanes(context, code, emit_call(context, code, result, values), gives)
        else:
            for lane in map(ir.IntType(32), range(LANES)):
                node = code.extract_element(values[1], lane)
                value = emit_call(context, code, result, [values[0], node, *values[2:]])
                factors = code.insert_element(factors, context.cast(code, value, gives, types.float64), lane)
        if not is_users(view.member("likelihood")):
            return factors
        return emit_call(context, code, specialised(_checked_likelihood, (lanes_type,)), [factors])

    return lanes_type(view, lanes_type, types.float64, types.float64), emit
