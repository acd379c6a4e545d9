"""The ways in which the index and ranking compile a function, and one hint to the processor."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from streamer.kernel_cache import named_by_package

Kernel = Callable[..., Any]

Row = Any
"""One record of a structured array. Compiled code reads and writes its fields as attributes."""

Rows = Any
"""An array of such records."""

int64: Kernel = np.int64
"""Widens an argument, since Numba compiles a function again for each width of integer, and each literal."""

trailing_zeros: Kernel = numbers.trailing_zeros

_compile: Kernel = partial(njit, error_model="numpy", no_cfunc_wrapper=True)


def entry(function: Kernel, *, nogil: bool = False) -> Kernel:
    """A kernel that Python calls, cached on disk."""
    return _compile(cache=True, _nrt=True, nogil=nogil)(named_by_package(function))


long_entry: Kernel = partial(entry, nogil=True)
"""An `entry` during which other threads run, such as Kafka's consumers. They still must not touch the index."""


inner: Kernel = partial(_compile, no_cpython_wrapper=True, _nrt=True)
"""A function that only kernels call. Having no Python wrapper halves its compilation."""

leaf: Kernel = partial(inner, _nrt=False)
"""As `inner`, for a function that neither creates nor returns an array: it counts no references."""

hot: Kernel = partial(leaf, forceinline=True)
"""A `leaf` that is called once a posting, and so is always inlined."""


@hot
def rough_log2(value: float) -> Any:
    """Read off a float's bits: within 0.09, never falling, and several times quicker."""
    return np.float32(np.int32(np.float32(value).view(np.int32) - np.int32(127 << 23))) * np.float32(2.0**-23)


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(start, [context.cast(builder, arguments[1], place, types.intp)])
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for byte in (0, 31):  # they may lie in two cache lines
            builder.call(hint, [cgutils.pointer_add(builder, address, byte, cgutils.voidptr_t), *flags])
        return context.get_dummy_value()

    return types.void(array, place), emit


prefetch: Kernel = intrinsic(_prefetch)
"""`prefetch(array, place)` starts loading 32 bytes at `array[place]`. It reads nothing, and cannot fault."""

AHEAD = 24
"""How many steps of a tight loop pass while a prefetch completes."""
