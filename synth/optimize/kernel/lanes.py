"""512 table rows as one value of compiled code, which LLVM maps to the processor's widest registers.

Every set of rows lives in a numbered slot of the workspace, one such value for each block of rows.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from synth.optimize.table import BLOCK_ROWS

WORDS = BLOCK_ROWS // 64

Lanes = Any
Net = Any
"""One record of `workspace.LAYOUT`."""


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """For functions that only compiled code calls."""
    wrap: Any = register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
    return cast(Function, wrap(function))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """For functions that Python calls; their machine code is kept on disk."""
    wrap: Any = njit(error_model="numpy", cache=True, nogil=True, no_cfunc_wrapper=True, _nrt=False)
    return cast(Function, wrap(function))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _splat(value: int) -> Any:
    return ir.Constant(_VECTOR, [value] * WORDS)


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [_VECTOR]), name)
    return builder.call(function, [value])


def _address(builder: Any, net: Any, record: Any, slot: Any, block: Any) -> Any:
    slots = record.typeof("sets").shape[1]
    first = builder.bitcast(builder.gep(net, [_WORD(0), _WORD(record.offset("sets"))]), _VECTOR.as_pointer())
    return builder.gep(first, [builder.add(builder.mul(block, _WORD(slots)), slot)])


@intrinsic
def get(_: Any, net: Any, slot: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(builder, values[0], net, *values[1:]), align=8)

    return _LANES(net, types.int64, types.int64), emit


@intrinsic
def put(_: Any, net: Any, slot: Any, block: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(builder, values[0], net, *values[1:3]), align=8)

    return types.void(net, types.int64, types.int64, _LANES), emit


@intrinsic
def filled(_: Any, bit: Any) -> Any:
    """Every row if the lowest bit is set, else none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = builder.neg(builder.and_(values[0], _WORD(1)))
        first = builder.insert_element(_splat(0), word, _WORD(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WORDS), None))

    return _LANES(types.int64), emit


@intrinsic
def some(_: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.bitcast(builder.icmp_unsigned("!=", values[0], _splat(0)), ir.IntType(WORDS))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_LANES), emit


@intrinsic
def sizes(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The sizes of four sets, in 16 bits each, the first lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = _splat(0)
        for place, rows in enumerate(values):
            counts = _call(builder, f"llvm.ctpop.v{WORDS}i64", _VECTOR, rows)
            packed = builder.or_(packed, builder.shl(counts, _splat(16 * place)))
        return _call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", _WORD, packed)

    return types.int64(_LANES, _LANES, _LANES, _LANES), emit


def _define(instruction: str, *operators: Any) -> None:
    for operation in operators:
        lower_builtin(operation, _LanesType, _LanesType)(
            lambda context, builder, signature, values: getattr(builder, instruction)(*values)
        )

        @type_callable(operation)
        def _(context: Any) -> Any:
            return lambda left, right: _LANES if left == right == _LANES else None


_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor)
