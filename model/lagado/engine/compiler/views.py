"""An agent or a link as compiled code sees her: a state and a number, with the attributes of her class.

So a method compiles just as it is written. A `Column` reads the state, a property or method is inlined, and a
constant is frozen.
"""

import inspect
import itertools
import operator
import re
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, errors
from numba.core.registry import cpu_target
from numba.core.typing import templates

from lagado.engine.compiler.kernels import call_template, emit_call, specialised
from lagado.engine.compiler.structs import BufferType, apart, pointer_to, read_field, read_row
from lagado.engine.state import State
from lagado.errors import InputError

_VIEW = ir.LiteralStructType([ir.IntType(64).as_pointer(), ir.IntType(64)])
_serials = itertools.count()


class Column:
    """An attribute that is held in one of the state's arrays, in the row with its owner's `number`.

    In `reflect`, compiled code reads it from `new_array` if there is one, and assigns to it by `setter`.
    """

    new_array: str | None = None
    setter: Callable[..., None] | None = None
    getter: Callable[..., float] | None = None  # of its whole row, if it has to be worked out
    is_agent = False  # whether it holds an agent's number, and stands for her

    def __init__(self, array: str, column: int | None = None) -> None:
        self.array, self.column = array, column

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, owner: Any, _: Any = None) -> Any:
        if owner is None:
            return self
        values = getattr(owner._state, self.array)
        return values.item(owner.number) if self.column is None else values.item(owner.number, self.column)

    def __set__(self, owner: Any, value: Any) -> None:
        raise InputError(f"{type(owner).__name__}: {self.name} follows from other values, and cannot be set.")


class ViewType(types.Type):
    """`members` take the place of the owner's. `agents` is the view of any other agent that it leads to."""

    def __init__(
        self, owner: type, members: dict[str, Any], reflecting: bool = False, agents: "ViewType | None" = None
    ) -> None:
        self.owner, self.members, self.reflecting, self.agents = owner, members, reflecting, agents
        super().__init__(f"{owner.__name__}{next(_serials)}")

    def member(self, name: str) -> Any:
        member = (
            self.members[name] if name in self.members else inspect.getattr_static(self.owner, name, None)
        )
        if member is None:
            raise unsupported(f"it uses .{name}, which only Python has")
        return member


def unsupported(reason: str) -> Exception:
    """numba buries a message under its own, so this one is marked."""
    return errors.TypingError(f"«{reason}»")


def reason_in(error: Exception) -> str | None:
    found = re.search("«(.*?)»", str(error))
    return found[1] if found else None


def make_view(code: Any, state: Any, number: Any) -> Any:
    return cgutils.make_anonymous_struct(code, [state, number], _VIEW)


extending.register_model(ViewType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VIEW)
)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = ViewType

    def generic_resolve(self, view: ViewType, name: str) -> Any:  # type: ignore[override]
        if name in ("_state", "number"):
            return State.numba_type() if name == "_state" else types.int64
        member = view.member(name)
        if isinstance(member, Column):
            return view.agents if member.is_agent else State.fields[member.array].type.dtype  # type: ignore[attr-defined]
        if inspect.isfunction(member):
            return types.BoundFunction(call_template(member, view), view)
        if isinstance(member, staticmethod):
            return cpu_target.typing_context.resolve_value_type(member.__func__)
        try:
            if isinstance(member, property):
                return specialised(member.fget, (view,)).signature.return_type
            return cpu_target.typing_context.resolve_value_type(member)
        except (errors.NumbaError, ValueError):
            raise unsupported(f"it uses .{name}, which only Python has") from None


@extending.lower_getattr_generic(ViewType)
def _read(context: Any, code: Any, view: ViewType, value: Any, name: str) -> Any:
    state, number = (code.extract_value(value, place) for place in (0, 1))
    if name in ("_state", "number"):
        return state if name == "_state" else number
    member = view.member(name)
    if isinstance(member, property):
        return emit_call(context, code, specialised(member.fget, (view,)), [value])
    if isinstance(member, staticmethod):
        return context.get_dummy_value()
    if not isinstance(member, Column):
        return context.get_constant_generic(
            code, cpu_target.typing_context.resolve_value_type(member), member
        )
    array = (view.reflecting and member.new_array) or member.array
    buffer, column = read_field(context, code, State.numba_type(), state, array), member.column
    kind: Any = State.fields[array].type
    if member.getter:
        row = read_row(context, code, kind, buffer, number)
        return emit_call(context, code, specialised(member.getter, (BufferType(kind.dtype),)), [row])
    item = apart(
        code,
        code.load(
            pointer_to(context, code, kind, buffer, number, None if column is None else number.type(column))
        ),
        kind.dtype,
    )
    return make_view(code, state, code.sext(item, number.type)) if member.is_agent else item


def _teach_comparison(operation: Callable[..., Any], instruction: str) -> None:
    """Left to numba, `source.speaker is self` would always be false, as the two differ in type."""

    @templates.infer_global(operation)
    class Template(templates.AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            return types.boolean(*kinds) if all(isinstance(kind, ViewType) for kind in kinds) else None

    @extending.lower_builtin(operation, ViewType, ViewType)
    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        if signature.args[0].owner is not signature.args[1].owner:
            return cgutils.bool_t(instruction == "!=")
        return code.icmp_signed(instruction, *(code.extract_value(value, 1) for value in values))


_teach_comparison(operator.is_, "==")
_teach_comparison(operator.eq, "==")
_teach_comparison(operator.ne, "!=")


@extending.lower_setattr_generic(ViewType)
def _write(context: Any, code: Any, signature: Any, values: Any, name: str) -> None:
    view = signature.args[0]
    setter = getattr(view.member(name), "setter", None)
    if not (view.reflecting and isinstance(view.member(name), Column) and setter):
        raise unsupported(f"it sets .{name}")
    result = specialised(setter, (State.numba_type(), types.int64, types.float64))
    emit_call(context, code, result, [*(code.extract_value(values[0], place) for place in (0, 1)), values[1]])
