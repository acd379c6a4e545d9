"""The processes that another has started."""

import subprocess
from pathlib import Path


def children_of(pid, command="."):
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", command], capture_output=True, check=False)
    return list(map(int, found.stdout.split()))


def jobs_of(pid):
    return children_of(pid, "spawn_main")


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True
