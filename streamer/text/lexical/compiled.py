"""How this package's kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.cpython.unsafe import numbers

from streamer.kernel_cache import named_by_package

_Function = TypeVar("_Function", bound=Callable[..., Any])
_njit: Any = numba.njit  # its type hints leave out most options

# Casts to 64 bits. Only unsigned arithmetic may overflow, and an unsigned index is not tested for its sign.
signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uint64
leading_zeros: Callable[..., int] = numbers.leading_zeros
trailing_zeros: Callable[..., int] = numbers.trailing_zeros


def kernel(function: _Function) -> _Function:
    """A step that only other kernels call. It allocates nothing, so it need not count references."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return _njit(error_model="numpy", **options)(function)


def entry(function: _Function, *, nogil: bool = False) -> _Function:
    """A kernel that Python calls. It is cached on disk together with its steps."""
    options = {"cache": True, "nogil": nogil, "no_cfunc_wrapper": True}
    return _njit(error_model="numpy", **options)(named_by_package(function))


def batch_entry(function: _Function) -> _Function:
    """An entry that releases the GIL while it runs."""
    return entry(function, nogil=True)


def specialized(function: Any, *examples: object) -> Callable[..., Any]:
    """An entry for arguments of exactly these types. A call skips Numba's check of them: none may differ."""
    return function.compile(tuple(map(numba.typeof, examples)))
