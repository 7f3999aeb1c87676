"""What a test pays for a profile of its own, through the testing library."""

import statistics
from collections.abc import Iterator

from benchmarks.measure import Bench, Row, succeeded
from harness.case import Case

_TARGET_MS = 5
# The measured ones are the largest, and the last has the most ancestors and quirks.
_PROFILES = ("generic", "nvidia-h100", "intel-cpu", "pocl", "nvidia-rtx3090-550")


def measure(bench: Bench) -> Iterator[Row]:
    command = [str(bench.tools.build / "bin" / "bench-switch-profiles"), str(100 * bench.repeats), *_PROFILES]
    with bench.workspace(Case("switch-profiles", command)) as workspace:
        first, *switches = (line.split() for line in succeeded(workspace.bare(None)).stdout.splitlines())
    for profile in _PROFILES:
        times = [float(time) for name, time in switches if name == profile]
        median = statistics.median(times)
        detail = f"{len(times)} switches; 99% take under {statistics.quantiles(times, n=100)[-1]:.2f} ms"
        yield Row(f"Switching to {profile}", f"under {_TARGET_MS} ms", f"{median:.2f} ms", median < _TARGET_MS, detail)
    yield Row("A process's first profile", "", f"{float(first[1]):.2f} ms", None, "once; it loads the libraries")
