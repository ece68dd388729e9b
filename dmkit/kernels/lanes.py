"""Steps on short runs of an array, each in a few vector instructions.

LLVM's own vectoriser pays off only on long loops. It splits these vectors to suit any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 16
"""The uint32 words that `intersect` takes at a time: 512 rows."""

LANES = 32
"""The entries that `copy_lanes` and `insert_sorted` read and write."""

_WORDS = ir.VectorType(ir.IntType(64), BLOCK // 2)


def _pointer(context: Any, builder: Any, kind: Any, place: Any, vector: Any) -> Any:
    array, start = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _lanes(context: Any, kind: Any) -> Any:
    return ir.VectorType(context.get_data_type(kind.dtype), LANES)


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    function = ir.FunctionType(result, [argument.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, function, name), [argument])


@intrinsic
def intersect(typing: Any, words: Any, left: Any, right: Any, both: Any, width: Any) -> Any:
    """Write the intersection of two bit sets in `words` at `both`, and return its size.

    `width` is the length of each, a multiple of BLOCK.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, *starts, stop = arguments
        total = cgutils.alloca_once_value(builder, _WORDS(None))
        with cgutils.for_range_slice(builder, stop.type(0), stop, stop.type(BLOCK)) as (word, _):
            first, second, target = (
                _pointer(context, builder, words, (array, builder.add(start, word)), _WORDS)
                for start in starts
            )
            common = builder.and_(builder.load(first, align=1), builder.load(second, align=1))
            builder.store(common, target, align=1)
            sizes = _call(builder, "llvm.ctpop.v8i64", _WORDS, common)
            builder.store(builder.add(builder.load(total), sizes), total)
        return _call(builder, "llvm.vector.reduce.add.v8i64", _WORDS.element, builder.load(total))

    return types.int64(words, *[types.int64] * 4), emit


@intrinsic
def copy_lanes(typing: Any, source: Any, start: Any, target: Any, position: Any) -> Any:
    """Copy LANES entries. Both arrays need that much room past the last entry that matters."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _lanes(context, source)
        values = builder.load(_pointer(context, builder, source, arguments[:2], vector), align=1)
        builder.store(values, _pointer(context, builder, target, arguments[2:], vector), align=1)

    return types.void(source, types.int64, target, types.int64), emit


@intrinsic
def insert_sorted(typing: Any, array: Any, start: Any, value: Any) -> Any:
    """Write the ascending LANES entries at `start`, with `value` put in, right after them.

    The entries are unsigned, and the greatest drops out.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, mask = _lanes(context, array), ir.VectorType(ir.IntType(32), LANES)
        pointer = _pointer(context, builder, array, arguments[:2], vector)
        old = builder.load(pointer, align=1)
        single = builder.insert_element(vector(None), arguments[2], mask.element(0))
        new = builder.shuffle_vector(single, single, mask(None))
        previous = builder.shuffle_vector(old, single, mask([LANES, *range(LANES - 1)]))
        moved = builder.select(builder.icmp_unsigned(">", previous, new), previous, new)
        merged = builder.select(builder.icmp_unsigned("<", old, moved), old, moved)
        builder.store(merged, builder.gep(pointer, [mask.element(1)]), align=1)

    return types.void(array, types.int64, array.dtype), emit


@intrinsic
def prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Start loading an entry into the cache. A position past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = _pointer(context, builder, array, arguments, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # To read, and to keep, data.

    return types.void(array, types.int64), emit
