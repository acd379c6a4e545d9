"""Keeps Numba's cache from serving a kernel that was compiled from older code, as after an upgrade."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent
_CALLED = {"rank": ["index"], "engine": ["index"]}
"""The other packages whose functions a package's kernels call."""


@cache
def _checksum(package: str) -> int:
    paths = [path for name in (package, *_CALLED.get(package, ())) for path in (_ROOT / name).rglob("*.py")]
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(paths)))


def named_by_package(function: _Function) -> _Function:
    """Numba watches only the file that defines a kernel, and not those of the functions that it calls.

    So the name that a kernel is cached under gets a checksum of its whole package.
    """
    function.__qualname__ += f"_{_checksum(function.__module__.split('.')[1]):08x}"
    return function
