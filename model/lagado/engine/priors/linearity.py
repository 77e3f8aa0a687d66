"""Prove from its code that a likelihood is linear in ρ, whatever else it reads and whichever way it branches.

Trying it at some values could miss the parameter or the credence at which it bends. So ρ is followed through
every statement. It may be added, multiplied or divided by what does not depend on it, handed to a helper that
does the same, and returned. A likelihood that does anything else with it is not taken to be linear.
"""

import inspect
import operator
from typing import Any

import numpy as np
from numba.core import ir
from numba.core.compiler import run_frontend

from lagado.arrays import Array
from lagado.engine.compiler.freezing import Frozen

_HERSELF, _RHO = object(), object()  # as arguments: the agent, and anything that depends on ρ


class _Unproven(Exception):
    pass


def has_linear_likelihood(cls: type) -> bool:
    members = Frozen(cls, "likelihood").members
    try:
        _Call(members, members["likelihood"], [_HERSELF, _RHO], {}).gives_rho()
    except (_Unproven, RecursionError):
        return False
    return True


def is_bent(nodes: Array, factors: Array) -> bool:
    """The net under the proof, for a likelihood that has been replaced since."""
    low, high = nodes.argmin(), nodes.argmax()
    with np.errstate(all="ignore"):  # An infinite factor is refused elsewhere.
        line = factors[low] + (factors[high] - factors[low]) * (
            (nodes - nodes[low]) / (nodes[high] - nodes[low])
        )
        return bool(np.abs(factors - line).max() > 1e-9 * factors.max())


class _Call:
    def __init__(
        self, members: dict[str, Any], function: Any, given: list[Any], named: dict[str, Any]
    ) -> None:
        try:
            self._arguments = inspect.signature(function).bind_partial(*given, **named).arguments
            self._code = run_frontend(function)
        except Exception:  # numba has many kinds, for the bytecode that it cannot read.
            raise _Unproven from None
        self._members, self._captured = members, function.__code__.co_cellvars
        self._varying: set[str] = set()  # the variables that ever depend on ρ

    def gives_rho(self) -> bool:
        """Whether the result may depend on ρ. It raises unless that is linearly."""
        statements = [each for block in self._code.blocks.values() for each in block.body]
        while found := {each.target.name for each in statements if self._passes_rho_on(each)} - self._varying:
            self._varying |= found
        if any(name.split(".")[0] in self._captured for name in self._varying):
            raise _Unproven
        return any(isinstance(each, ir.Return) and self._varies(each.value) for each in statements)

    def _varies(self, *variables: Any) -> bool:
        return any(variable.name in self._varying for variable in variables)

    def _passes_rho_on(self, statement: Any) -> bool:
        if not isinstance(statement, ir.Assign):
            if not isinstance(statement, ir.Return | ir.Del) and self._varies(*statement.list_vars()):
                raise _Unproven
            return False
        match value := statement.value:
            case ir.Arg():
                return self._arguments.get(value.name) is _RHO
            case ir.Var():
                return self._varies(value)
            case ir.Expr() if self._varies(*value.list_vars()):
                return self._stays_linear(value)
        return False

    def _stays_linear(self, expression: Any) -> bool:
        """False if it is a helper that makes no use of ρ."""
        if expression.op == "call":
            return self._called(expression)
        field = {"unary": "fn", "binop": "fn", "inplace_binop": "immutable_fn"}.get(expression.op)
        operation = field and getattr(expression, field)
        if (
            expression.op == "cast"
            or operation in (operator.add, operator.sub, operator.neg, operator.pos)
            or (
                operation is operator.mul
                and not (self._varies(expression.lhs) and self._varies(expression.rhs))
            )
            or (operation is operator.truediv and not self._varies(expression.rhs))
        ):
            return True
        raise _Unproven

    def _called(self, call: Any) -> bool:
        function, given = self._value_of(call.func), [*map(self._value_of, call.args)]
        if function is float:
            return True
        if inspect.ismethod(function):
            function, given = function.__func__, [_HERSELF, *given]
        if not inspect.isfunction(function) or call.vararg or call.varkwarg:
            raise _Unproven
        if function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR):
            raise _Unproven
        named = {name: self._value_of(variable) for name, variable in call.kws}
        return _Call(self._members, function, given, named).gives_rho()

    def _value_of(self, variable: Any) -> Any:
        """None if it is not known."""
        if self._varies(variable):
            return _RHO
        try:
            definition = self._code.get_definition(variable)
        except KeyError:  # It has several.
            return None
        if isinstance(definition, ir.Arg):
            return self._arguments.get(definition.name)
        if isinstance(definition, ir.Expr) and definition.op == "getattr":
            if (owner := self._value_of(definition.value)) is not _HERSELF:
                return getattr(owner, definition.attr, None)
            member = self._members.get(definition.attr)
            return (
                member.__get__(_HERSELF)
                if isinstance(member, staticmethod) or inspect.isfunction(member)
                else None
            )
        return definition.value if isinstance(definition, ir.Global | ir.FreeVar) else None
