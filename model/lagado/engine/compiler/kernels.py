"""The two ways in which a function is compiled. Every workaround for numba's compiler is here.

numba optimises each function together with all that it calls, so a deep tree of calls is compiled many times
over. Here a `kernel` is compiled once and called by address, and an `inlined` function is optimised only as
part of a kernel. Neither can allocate, and neither checks its indices unless NUMBA_BOUNDSCHECK=1.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, update_wrapper
from itertools import chain
from typing import Any, Generic, TypeVar, cast

import llvmlite.binding
import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, compiler, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate

from lagado.engine.compiler.caching import Entry
from lagado.memory import garbage_collector_paused

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
intrinsic: Any = extending.intrinsic  # Its own annotation counts the typing context as an argument.

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}


class _Unoptimised(codegen.JITCodeLibrary):
    """Code that is only ever linked into a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is left to the user's own functions. A kernel has no meaning in Python."""
    config: Any = numba.config
    with global_compiler_lock:
        before, config.DISABLE_JIT = config.DISABLE_JIT, False
        try:
            yield
        finally:
            config.DISABLE_JIT = before


@cache
def specialised(function: Callable[..., Any], arguments: tuple[types.Type, ...]) -> Any:
    """Compile a function for these types, to be inlined."""
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.nrt, flags.error_model = False, "numpy"
    typer, target = cpu_target.typing_context, cpu_target.target_context
    code = _Unoptimised(target.codegen(), function.__name__)
    pipeline = getattr(function, "pipeline", compiler.Compiler)
    if pipeline is compiler.Compiler:
        arguments = tuple(getattr(kind, "native", kind) for kind in arguments)
    others = [*inspect.signature(function).parameters.values()][len(arguments) :]
    arguments += tuple(types.Omitted(each.default) for each in others)
    with _jit_enabled():
        result = compiler.compile_extra(typer, target, function, arguments, None, flags, {}, code, pipeline)
    target.insert_user_function(function, result.fndesc, [code])
    return result


def emit_call(context: Any, code: Any, result: Any, values: Any) -> Any:
    """Call what `specialised` gave."""
    context.add_linking_libs([result.library])
    omitted = [None] * (len(result.signature.args) - len(values))
    return context.call_internal(code, result.fndesc, result.signature, [*values, *omitted])


def call_template(function: Callable[..., Any], *receiver: types.Type) -> type:
    """Teaches numba to call a function, or with a receiver to call it as a method."""
    parameters = inspect.signature(function)
    declared = getattr(function, "declared", parameters)  # in which some may be keyword-only

    class Template(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            given = declared.bind(*receiver, *arguments, **keywords).arguments
            # Without `unliteral`, it would be compiled again for each constant that it is passed.
            kinds = tuple(
                types.unliteral(given[name]) if name in given else types.Omitted(parameter.default)
                for name, parameter in parameters.parameters.items()
            )
            signature = specialised(function, kinds).signature.replace(pysig=parameters)
            return signature.as_method() if receiver else signature

    return Template


def inlined(function: Function) -> Function:
    """Compiled into each kernel that calls it. Python calls it as it is."""
    cast(Any, function)._numba_type_ = types.Function(call_template(function))
    return function


def _emit_jump(context: Any, code: Any, callee: Any, signature: Any, values: Any) -> Any:
    status, value = context.call_conv.call_function(
        code, callee, signature.return_type, signature.args, values
    )
    with cgutils.if_unlikely(code, status.is_error):
        context.call_conv.return_status_propagate(code, status)
    return value


@intrinsic
def call(_: Any, address: Any, *arguments: Any) -> Any:
    """Call the kernel at an address. It must take these types, and return nothing."""
    kinds = [types.unliteral(kind) for kind in arguments]

    def emit(context: Any, code: Any, _: Any, values: Any) -> Any:
        callee = code.inttoptr(values[0], context.call_conv.get_function_type(types.none, kinds).as_pointer())
        return _emit_jump(context, code, callee, types.none(*kinds), cgutils.unpack_tuple(code, values[1]))

    return types.none(types.int64, types.StarArgTuple.from_types(kinds)), emit


@intrinsic
def seldom(_: Any, condition: Any) -> Any:
    """The condition, marked so that the code for it is kept out of the way."""

    def emit(context: Any, code: Any, _: Any, values: Any) -> Any:
        expect = code.module.declare_intrinsic(
            "llvm.expect", [cgutils.bool_t], ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        )
        return code.call(expect, [values[0], cgutils.false_bit])

    return types.boolean(types.boolean), emit


class _once(Generic[Value]):
    """A `cached_property` under numba's lock. Python 3.11's own locks can deadlock with that."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method = method

    @global_compiler_lock
    def __get__(self, owner: Any, _: Any = None) -> Value:
        if (name := self._method.__name__) not in vars(owner):
            setattr(owner, name, self._method(owner))
        return cast(Value, vars(owner)[name])


class Kernel:
    """A compiled function of structs and numbers. It is compiled, or read from the cache, on first use.

    One whose first parameter is `methods` is compiled for each set of them: see `using`.
    """

    def __init__(self, function: Callable[..., Any], methods: Any = None, releases_gil: bool = False) -> None:
        update_wrapper(self, function)
        self.function, self._methods, self._releases_gil = function, methods, releases_gil
        self._symbol = f"{function.__module__}.{function.__name__}"
        self._variants: dict[Any, Kernel] = {}

    def using(self, methods: Any) -> "Kernel":
        return self._variants.get(methods) or self._variants.setdefault(
            methods, Kernel(self.function, methods)
        )

    def __call__(self, struct: Any, *numbers: Any) -> Any:
        if self._methods:
            return self._compiled.entry_point(None, struct.address, *numbers)
        return self._compiled.entry_point(struct.address, *numbers)

    @_once
    def address(self) -> int:
        result = self._compiled
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))

    @_once
    def _signature(self) -> Any:
        kinds = [
            self._methods.type if name == "methods" else _NUMBERS.get(kind) or kind.numba_type()
            for name, kind in inspect.get_annotations(self.function, eval_str=True).items()
        ]
        return typing.signature(kinds[-1], *kinds[:-1])

    @_once
    def _compiled(self) -> Any:
        helpers = self._methods.helpers if self._methods else ()
        for callee in chain.from_iterable(map(_kernels_called_by, (self.function, *helpers))):
            llvmlite.binding.add_symbol(callee._symbol, callee.address)
        stored = self._methods is None or self._methods.built_in
        return _load(self.function, self._signature, stored, nogil=self._releases_gil)

    @_once
    def _numba_type_(self) -> Any:
        """Other kernels call it by its symbol, which keeps its code out of theirs."""
        signature = self._signature

        def emit(context: Any, code: Any, _: Any, values: Any) -> Any:
            kind = context.call_conv.get_function_type(signature.return_type, signature.args)
            callee = cgutils.get_or_insert_function(code.module, kind, self._symbol)
            return _emit_jump(context, code, callee, signature, values)

        extending.lower_builtin(self, *signature.args)(emit)
        cpu_target.target_context.refresh()
        return types.Function(typing.templates.make_concrete_template(self._symbol, self, [signature]))

    def __reduce__(self) -> str:
        return self.function.__name__


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)


def long_kernel(function: Callable[..., Any]) -> Kernel:
    """One that lets other threads run meanwhile."""
    return Kernel(function, releases_gil=True)


def inlined_kernel(function: Callable[..., Any]) -> Kernel:
    """Inlined in compiled code, and a kernel for Python."""
    made = Kernel(function)
    made._numba_type_ = cast(Any, inlined(function))._numba_type_
    return made


def _kernels_called_by(function: Any) -> Iterator[Kernel]:
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        inner = value.function if isinstance(value, Kernel) else value
        if inspect.isfunction(inner) and hasattr(inner, "_numba_type_"):
            yield from _kernels_called_by(inner) if inner is not function else ()
        elif isinstance(value, Kernel):
            yield value


def _load(function: Any, signature: Any, stored: bool, **options: Any) -> Any:
    entry = Entry(function, signature) if stored else None
    if entry:
        if found := entry.load():
            return found
        _announce(entry.advice)
    options |= {"_nrt": False, "no_cfunc_wrapper": True}
    with _jit_enabled(), garbage_collector_paused():
        dispatcher: Any = numba.njit(error_model="numpy", **options)(function)
        dispatcher.compile(signature)
    if entry:
        entry.save(dispatcher.overloads[signature.args])
    return dispatcher.overloads[signature.args]


@cache
def _announce(advice: str) -> None:
    print(f"Compiling the model, which takes some seconds. {advice}", file=sys.stderr)
