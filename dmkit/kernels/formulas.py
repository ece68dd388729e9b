"""A measure's formula as machine code that a search kernel calls."""

import hashlib
import importlib.util
import os
import sys
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from dmkit.kernels.compiler import cache_folder, cached_under

_MODULE = """\
from numpy import abs, inf, log, log2, maximum, minimum, nan, sqrt

def formula(count, antecedent_count, consequent_count, rows):
    return {expression}
"""


class _Address(int):
    """An address is valid in one process alone, so another compiles the formula for itself."""

    expression: str

    def __reduce__(self) -> tuple[Any, ...]:
        return compiled, (self.expression,)


def compiled(expression: str) -> int:
    """The address of a compiled `Measure.source`. A job may hold it, but not in an array."""
    address = _Address(_cfunc(expression).address)
    address.expression = expression
    return address


@cache
def _cfunc(expression: str) -> Any:
    # numba caches only functions that come from a file.
    source = _MODULE.format(expression=expression)
    name = f"dmkit_formula_{hashlib.sha256(source.encode()).hexdigest()[:24]}"
    path = cache_folder() / f"{name}.py"
    if not path.exists():
        draft = path.with_suffix(f".{os.urandom(8).hex()}")
        draft.write_text(source, encoding="utf-8")
        draft.replace(path)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    signature = types.float64(*[types.float64] * 4)
    with cached_under("formulas"):
        return numba.cfunc(signature, cache=True, error_model="numpy")(module.formula)


@intrinsic
def score(
    typing: Any, address: Any, count: Any, antecedent_count: Any, consequent_count: Any, rows: Any
) -> Any:
    """Call the formula at `address` on four counts, from inside a kernel."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 4)
        return builder.call(builder.inttoptr(arguments[0], function.as_pointer()), arguments[1:])

    return types.float64(types.int64, *[types.float64] * 4), emit
