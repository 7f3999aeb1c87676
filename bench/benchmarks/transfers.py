"""Recording nothing but large transfers. Times are of whole runs, so the launcher's work after the program counts."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Bench, Row, medians, succeeded

_BLOCK = 16 << 20  # what the workload moves in one call


def measure(bench: Bench) -> Iterator[Row]:
    size = (256 << 20) if bench.quick else (2 << 30)
    for content in ("random", "floats"):
        # Repeated data needs no disk, so there can be enough that the driver's start-up does not hide its cost.
        yield _repeated_data(bench, content, 4 * size)
        yield _new_data(bench, content, size)


def _repeated_data(bench: Bench, content: str, size: int) -> Row:
    with bench.workspace(bench.workload("repeated", content, size)) as workspace:
        bare, recorded = medians(
            bench.repeats,
            lambda: succeeded(workspace.bare(bench.driver)).seconds,
            lambda: succeeded(workspace.record(bench.driver)).seconds,
        )
        stored = workspace.trace.stat().st_size
    return Row(
        f"Record {size >> 20:,} MiB of repeated data: {content}",
        "stored once; at most 2 times bare",
        f"{stored / _BLOCK:.2f} copies; {recorded / bare:.2f} times",
        stored < 1.5 * _BLOCK and recorded <= 2 * bare,
        f"bare {bare:.2f} s, recorded {recorded:.2f} s",
    )


def _new_data(bench: Bench, content: str, size: int) -> Row:
    with bench.workspace(bench.workload("new", content, size)) as workspace:
        stored = 0

        def record() -> float:
            nonlocal stored
            seconds = succeeded(workspace.record(bench.driver)).seconds
            stored = workspace.trace.stat().st_size
            # Otherwise the kernel would write the trace out during the next measurement.
            workspace.trace.unlink()
            return seconds

        bare, recorded, written = medians(
            bench.repeats,
            lambda: succeeded(workspace.bare(bench.driver)).seconds,
            record,
            lambda: _time_plain_write(workspace.directory / "plain", size),
        )
    writes = (recorded - bare) / written
    return Row(
        f"Record {size >> 20:,} MiB of new data: {content}",
        "at most bare + 1.2 plain writes",
        f"bare + {writes:.2f} writes",
        writes <= 1.2,
        f"bare {bare:.2f} s, recorded {recorded:.2f} s, plain write {written:.2f} s, trace {stored >> 20:,} MiB",
    )


def _time_plain_write(path: Path, size: int) -> float:
    """Into the page cache, with no fsync."""
    block = os.urandom(_BLOCK)
    start = time.perf_counter()
    with path.open("wb") as file:
        for _ in range(size // _BLOCK):
            file.write(block)
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds
