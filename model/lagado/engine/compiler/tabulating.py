"""Call each of the measures with views of a group, and loop over its members."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from lagado.engine.compiler.kernels import emit_call, intrinsic, specialised
from lagado.engine.compiler.structs import apart, pointer_to, read_field
from lagado.engine.compiler.views import ViewType, make_view
from lagado.engine.state import State


def tabulator(calls: Sequence[tuple[Callable[..., Any], tuple[ViewType, ...], int]]) -> Any:
    """A compiled function (state, number, row, other row). Each call's value goes in its column of both."""

    @intrinsic
    def tabulate(_: Any, state: Any, number: Any, row: Any, other: Any) -> Any:
        results = [(specialised(function, views), column) for function, views, column in calls]

        def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
            view = make_view(code, *values[:2])
            for result, column in results:
                value = emit_call(context, code, result, [view] * len(result.signature.args))
                value = context.cast(code, value, result.signature.return_type, types.float64)
                for buffer in values[2:]:
                    place = pointer_to(context, code, row, buffer, values[1].type(column))
                    apart(code, code.store(value, place), row.dtype)

        return types.none(state, types.int64, row, other), emit

    return tabulate


class GroupView(ViewType, types.IterableType):
    """A loop over it gives each of `state.members`, by its view of `agents`."""

    @property
    def iterator_type(self) -> Any:
        return _Cursor(f"cursor({self.agents})", cast(Any, self.agents))


class _Cursor(types.SimpleIteratorType):
    """The state, and where the number of members that it has given is kept."""


_CURSOR = ir.LiteralStructType([ir.IntType(64).as_pointer()] * 2)
extending.register_model(_Cursor)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _CURSOR)
)
extending.register_model(GroupView)(lambda manager, kind: manager.lookup(kind.agents))


@extending.lower_builtin("getiter", GroupView)
def _start(context: Any, code: Any, signature: Any, values: Any) -> Any:
    done = cgutils.alloca_once_value(code, ir.IntType(64)(0))
    return cgutils.make_anonymous_struct(code, [code.extract_value(values[0], 0), done])


@extending.lower_builtin("iternext", _Cursor)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, code: Any, signature: Any, values: Any, result: Any) -> None:
    state, counter = cgutils.unpack_tuple(code, values[0])
    done = code.load(counter)
    members, count = (
        read_field(context, code, State.numba_type(), state, name) for name in ("members", "member_count")
    )
    result.set_valid(more := code.icmp_signed("<", done, count))
    with code.if_then(more):
        number = code.load(pointer_to(context, code, cast(Any, State.fields["members"].type), members, done))
        result.yield_(make_view(code, state, code.sext(number, done.type)))
        code.store(code.add(done, done.type(1)), counter)
