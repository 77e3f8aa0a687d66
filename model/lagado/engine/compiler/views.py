"""An agent or a link as compiled code sees her: a state and a number, with the attributes of her class.

So a method compiles just as it is written. A `Stored` attribute reads the state, a property or method is
inlined, and a constant is frozen.
"""

import inspect
import itertools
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

_VIEW = ir.LiteralStructType([ir.IntType(64).as_pointer(), ir.IntType(64), cgutils.bool_t])
_serials = itertools.count()


class Stored:
    """An attribute that is held in one of the state's arrays, in the row with its owner's `number`.

    In `reflect`, compiled code reads her own from `new_array` if there is one, and assigns to it by `setter`.
    """

    new_array: str | None = None
    setter: Callable[..., None] | None = None
    getter: Callable[..., float] | None = None  # of its whole row, if it has to be worked out
    check: Callable[[State, int], None] | None = None  # It raises if this owner has no such attribute.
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
    """`members` take the place of the owner's. A link leads to `agents`, and an agent may have `sources`."""

    def __init__(
        self,
        owner: type,
        members: dict[str, Any],
        reflecting: bool = False,
        agents: "ViewType | None" = None,
        sources: "ViewType | None" = None,
    ) -> None:
        self.owner, self.members, self.reflecting = owner, members, reflecting
        self.agents: Any = agents
        self.sources = sources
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


def make_view(code: Any, state: Any, number: Any, is_herself: Any = cgutils.false_bit) -> Any:
    """`is_herself` is for the agent who is reflecting, when she is reached through a link."""
    return cgutils.make_anonymous_struct(code, [state, number, is_herself], _VIEW)


def read_item(context: Any, code: Any, view: Any, array: str, column: int | None = None) -> Any:
    state, number = (code.extract_value(view, place) for place in (0, 1))
    kind: Any = State.fields[array].type
    buffer = read_field(context, code, State.numba_type(), state, array)
    pointer = pointer_to(context, code, kind, buffer, number, None if column is None else number.type(column))
    return apart(code, code.load(pointer), kind.dtype)


def agent_at(context: Any, code: Any, view: ViewType, link: Any, array: str) -> Any:
    """At one end of a link."""
    number, listener = (read_item(context, code, link, each) for each in (array, "listeners"))
    is_herself = code.and_(cgutils.bool_t(view.reflecting), code.icmp_signed("==", number, listener))
    return make_view(code, code.extract_value(link, 0), code.sext(number, _VIEW.elements[1]), is_herself)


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
        if isinstance(member, Stored):
            return view.agents if member.is_agent else State.fields[member.array].type.dtype  # type: ignore[attr-defined]
        if inspect.isfunction(member):
            return types.BoundFunction(call_template(member, view), view)
        if isinstance(member, staticmethod):
            return cpu_target.typing_context.resolve_value_type(member.__func__)
        try:
            if isinstance(member, property):
                return specialised(member.fget, (view,)).signature.return_type
            return cpu_target.typing_context.resolve_value_type(member)
        except (errors.NumbaError, ValueError) as error:
            getter = getattr(member, "fget", None)
            if getter and getter.__module__.startswith(__package__) and reason_in(error):
                raise  # It is hers, or the library's. What one of Mesa's or ours stumbled on would not help.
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
    if not isinstance(member, Stored):
        return context.get_constant_generic(
            code, cpu_target.typing_context.resolve_value_type(member), member
        )
    if member.is_agent:
        return agent_at(context, code, view, value, member.array)
    if member.check:
        emit_call(
            context, code, specialised(member.check, (State.numba_type(), types.int64)), [state, number]
        )

    def read(array: str) -> Any:
        if not member.getter:
            return read_item(context, code, value, array, member.column)
        kind: Any = State.fields[array].type
        row = read_row(
            context, code, kind, read_field(context, code, State.numba_type(), state, array), number
        )
        return emit_call(context, code, specialised(member.getter, (BufferType(kind.dtype),)), [row])

    if not member.new_array:
        return read(member.array)
    if view.reflecting:
        return read(member.new_array)
    found = cgutils.alloca_once_value(code, read(member.array))
    with code.if_then(code.extract_value(value, 2)):
        code.store(read(member.new_array), found)
    return code.load(found)


@extending.lower_setattr_generic(ViewType)
def _write(context: Any, code: Any, signature: Any, values: Any, name: str) -> None:
    view = signature.args[0]
    setter = getattr(view.member(name), "setter", None)
    if not (view.reflecting and isinstance(view.member(name), Stored) and setter):
        raise unsupported(f"it sets .{name}")
    result = specialised(setter, (State.numba_type(), types.int64, types.float64))
    emit_call(context, code, result, [*(code.extract_value(values[0], place) for place in (0, 1)), values[1]])
