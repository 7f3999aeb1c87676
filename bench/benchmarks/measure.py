"""What the benchmarks share: their settings, interleaved sampling, and the rows that they report."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from harness.case import Case
from harness.driver import Driver
from harness.process import Result
from harness.workspace import RunError, Tools, Workspace


@dataclass(frozen=True)
class Row:
    what: str
    target: str
    measured: str
    # None if there is no target.
    met: bool | None
    detail: str


@dataclass(frozen=True)
class Bench:
    tools: Tools
    drivers: Sequence[Driver]
    # What the simulator is compared with.
    peers: Sequence[Driver]
    repeats: int
    quick: bool
    # Globs for the cases of a group.
    only: Sequence[str]
    plot: Path | None

    @property
    def driver(self) -> Driver:
        """The one that is recorded."""
        return self.drivers[0]

    def workload(self, *arguments: str | int) -> Case:
        return Case("workload", [str(self.tools.build / "bin" / "bench-workload"), *map(str, arguments)])

    @staticmethod
    def on_one_core(case: Case) -> Case:
        return replace(case, command=["taskset", "-c", str(min(os.sched_getaffinity(0))), *case.command])

    def kernel_names(self) -> list[str]:
        return subprocess.run(
            self.workload("kernels").command, check=True, capture_output=True, text=True
        ).stdout.split()

    @contextmanager
    def workspace(self, case: Case) -> Iterator[Workspace]:
        with tempfile.TemporaryDirectory(prefix="clmimic-bench-") as directory:
            yield Workspace(self.tools, case, Path(directory))


def succeeded(result: Result) -> Result:
    """A run that failed has no time worth reporting."""
    if result.status != 0:
        raise RunError(result.describe())
    return result


def medians(repeats: int, *measurements: Callable[[], float]) -> list[float]:
    """Takes the measurements in turn, so that a change in the machine's load falls on all of them."""
    rounds = [[measure() for measure in measurements] for _ in range(repeats)]
    return [statistics.median(samples) for samples in zip(*rounds, strict=True)]
