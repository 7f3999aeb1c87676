"""The simulator beside every other driver that is installed."""

from collections.abc import Iterator
from fnmatch import fnmatch

from benchmarks.measure import Bench, Row
from benchmarks.simulator import kernels, programs, suites, transfers

_PARTS = {
    "programs": programs.measure,
    "kernels": kernels.measure,
    "transfers": transfers.measure,
    "suites": suites.measure,
}


def measure(bench: Bench) -> Iterator[Row]:
    for name, part in _PARTS.items():
        if any(fnmatch(name, glob.partition("/")[0]) for glob in bench.only):
            yield from part(bench)
