"""Holds a server inside one of its functions, so that a kill is sure to land there."""

import os
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.basics import PATIENCE, ROOT, eventually
from tests.support.processes import children_of, has_ended

_SITE = """
import itertools, os, pkgutil, sys, time

if "serve" in sys.orig_argv or "--multiprocessing-fork" in sys.orig_argv:
    owner, calls = pkgutil.resolve_name({owner!r}), itertools.count(1)
    function = getattr(owner, {name!r})

    def trap(*args, **options):
        call = next(calls)
        if {when}:
            open(os.path.join(os.path.dirname(__file__), "held-%d" % os.getpid()), "w").close()
            time.sleep({seconds})
        return function(*args, **options)

    setattr(owner, {name!r}, trap)
    for name, value in {constants!r}.items():
        module, _, name = name.rpartition(".")
        getattr(module := pkgutil.resolve_name(module), name)
        setattr(module, name, value)
"""


@contextmanager
def killed_in(server, function, when="True", constants=None):
    """Launches the server, and after the block kills it inside `function`. None of its children may outlive it.

    `when` picks the call, as an expression of its `args` and its number `call`. The block gets a function that
    waits until a process is held, and gives its id: the server's, or a job's.
    """
    owner, _, name = function.rpartition(".")
    site, usual = Path(tempfile.mkdtemp(dir=server.data.parent)), server.env
    (site / "sitecustomize.py").write_text(
        _SITE.format(owner=owner, name=name, when=when, seconds=2 * PATIENCE, constants=constants or {})
    )
    server.env = usual | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
    server.launch()
    server.env = usual

    def held():
        def marks():
            if server.process.poll() is not None or "Error in sitecustomize" in server.output:
                raise RuntimeError(f"The server never reached {function}:\n{server.output}")
            return list(site.glob("held-*"))

        return int(eventually(marks)[0].name.removeprefix("held-"))

    yield held
    pid, children = held(), children_of(server.process.pid)
    assert pid in [server.process.pid, *children]
    server.kill()
    assert server.process.returncode == -signal.SIGKILL
    try:
        eventually(lambda: all(map(has_ended, children)))
    except AssertionError:
        for orphan in [child for child in children if not has_ended(child)]:
            os.kill(orphan, signal.SIGKILL)
        raise


def kill_in(server, function, when="True", constants=None):
    with killed_in(server, function, when, constants):
        pass
