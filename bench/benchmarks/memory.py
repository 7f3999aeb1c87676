"""Peak resident memory, the launcher's included, for a very large trace and for very many calls."""

import contextlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import Bench, Row, succeeded
from harness.case import Case
from harness.process import Result
from harness.workspace import Workspace

_SAMPLE_SECONDS = 0.005


def measure(bench: Bench) -> Iterator[Row]:
    size, calls = (500 * 10**6, 500_000) if bench.quick else (10 * 10**9, 10_000_000)
    yield from _measure_case(bench, f"{size / 1e9:g} GB of new data", bench.workload("new", "random", size))
    yield from _measure_case(bench, f"{calls:,} calls", bench.workload("calls", "mixed", calls))


def _measure_case(bench: Bench, name: str, case: Case) -> Iterator[Row]:
    with bench.workspace(case) as workspace:
        # The driver's compiler needs memory that would hide the recorder's, so its cache is filled first.
        succeeded(workspace.bare(bench.driver))
        bare = peak_megabytes(workspace, lambda: workspace.bare(bench.driver))
        recorded = peak_megabytes(workspace, lambda: workspace.record(bench.driver))
        replayed = peak_megabytes(workspace, lambda: workspace.replay(cold=False))
        trace = workspace.trace.stat().st_size / 1e6
    yield _row(f"record {name}", recorded - bare, f"bare {bare:.0f} MB, recorded {recorded:.0f} MB")
    # Most of the bare run's memory is the driver's, so subtracting it would flatter a replay, which has none.
    yield _row(f"replay {name}", replayed, f"the program's own included; trace {trace:,.0f} MB")


def _row(what: str, megabytes: float, detail: str) -> Row:
    return Row(f"Memory: {what}", "under 256 MB added", f"{megabytes:.0f} MB", megabytes < 256, detail)


def peak_megabytes(workspace: Workspace, run: Callable[[], Result]) -> float:
    """The sum of each process's peak. getrusage would give only the largest of them."""
    peaks: dict[int, int] = {}
    finished = threading.Event()

    def watch(session: int) -> None:
        while not finished.wait(_SAMPLE_SECONDS):
            peaks.update(_peak_bytes(session))

    workspace.on_start = lambda session: threading.Thread(target=watch, args=[session]).start()
    try:
        succeeded(run())
    finally:
        finished.set()
    return sum(peaks.copy().values()) / 1e6


def _peak_bytes(session: int) -> Iterator[tuple[int, int]]:
    """The high-water mark of each process in the session, by its id."""
    for directory in Path("/proc").glob("[0-9]*"):
        pid = int(directory.name)
        # A process may end at any point.
        with contextlib.suppress(OSError):
            if os.getsid(pid) == session and (peak := re.search(r"VmHWM:\s*(\d+)", (directory / "status").read_text())):
                yield pid, int(peak[1]) * 1024
