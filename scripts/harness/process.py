"""Runs one command within limits of time and memory, with its output in files."""

import contextlib
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# These would let in another driver, or a cache that the harness does not control.
_NOT_INHERITED = ("OCL_ICD_FILENAMES", "OPENCL_LAYERS", "POCL_CACHE_DIR", "CLMIMIC_CACHE_DIR", "PYTHONPATH")

_running: set[int] = set()


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_gib: int


@dataclass(frozen=True)
class Result:
    status: int  # 128 + N after signal N, as the launcher reports it
    timed_out: bool
    seconds: float
    stdout: str
    stderr: str

    def describe(self) -> str:
        """How the command ended, with the launcher's message or else the last of its errors."""
        lines = self.stderr.splitlines()
        start = next((i for i, line in enumerate(lines) if line.startswith("clmimic:")), max(len(lines) - 5, 0))
        ending = f"timed out after {self.seconds:.0f} s" if self.timed_out else f"status {self.status}"
        return "\n".join([ending, *(line[:300] for line in lines[start : start + 15])])


def run(
    command: Sequence[str],
    environment: Mapping[str, str],
    log: Path,
    limits: Limits,
    on_start: Callable[[int], None] = lambda _: None,
) -> Result:
    """Runs in `log`'s directory, and leaves LOG.out, LOG.err and LOG.sh, which runs the command again.

    `on_start` gets the id of the session that holds the command and its children.
    """
    # The limit is on data, not address space, since drivers and mapped traces reserve far more than they use.
    command = ["prlimit", f"--data={limits.memory_gib << 30}", "--core=0", *command]
    settings = [f"{name}={value}" for name, value in environment.items()]
    log.with_suffix(".sh").write_text(shlex.join(["env", *settings, *command]) + "\n")
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}

    stdout, stderr = log.with_suffix(".out"), log.with_suffix(".err")
    with stdout.open("wb") as out, stderr.open("wb") as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            env={**inherited, **environment},
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
    _running.add(child.pid)
    # A wait with a timeout polls, which would blur the timing of short runs.
    watchdog = threading.Timer(limits.seconds, _kill, [child.pid])
    try:
        watchdog.start()
        on_start(child.pid)
        status = child.wait()
        seconds = time.perf_counter() - start
    finally:
        watchdog.cancel()
        _kill(child.pid)
        _running.discard(child.pid)

    return Result(
        status=status if status >= 0 else 128 - status,
        timed_out=seconds >= limits.seconds,
        seconds=seconds,
        stdout=stdout.read_text(errors="backslashreplace"),
        stderr=stderr.read_text(errors="backslashreplace"),
    )


def kill_running() -> None:
    """Ends the commands that other threads wait for. Ctrl-C does not reach their process groups."""
    for group in list(_running):
        _kill(group)


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
