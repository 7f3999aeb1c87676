"""What the checks cost in time and memory, beside a run with none and beside Oclgrind with its own."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks.measure import Bench, Row, succeeded
from harness.driver import OCLGRIND
from harness.process import Limits
from harness.workspace import RunError

# The most that each set may cost, in times `none`.
_TARGETS = {"default": 1.2, "all": 5}
_SETS = ("none", *_TARGETS)
_OCLGRIND_TARGET = 100
_MEMORY_TARGET = 4
# Below this, the checks' own code and tables outweigh what they keep for each byte.
_LEAST_JUDGED_BYTES = 10**6

# The same as --data-races --uninitialized --check-api.
_OCLGRIND_CHECKS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1", "OCLGRIND_CHECK_API": "1"}
_OCLGRIND_LIMITS = Limits(seconds=15, memory_gib=4)
_OCLGRIND_PERCENT = 1

# With a second queue in the context, `unordered` may have to trace what a kernel touches.
_BESIDE_IDLE_QUEUE = ("idle-queue/stream", "idle-queue/gather", "idle-queue/byte-image")

# Calls, or rounds of calls on large buffers: enough for some tens of milliseconds.
_HOST_WORK = {
    "calls/queries": 1_000_000,
    "calls/set-arguments": 1_000_000,
    "calls/launches": 100_000,
    "calls/launches-with-events": 200_000,
    "calls/blocking-transfers": 200_000,
    "calls/non-blocking-transfers": 200_000,
    "calls/maps": 200_000,
    "calls/host-pointers": 200_000,
    "calls/two-queues": 200_000,
    "calls/create-and-release": 300_000,
    "calls/create-other-objects": 300_000,
    "large/blocking-transfers": 30,
    "large/non-blocking-transfers": 30,
    "large/maps": 20,
    "large/host-pointers": 30,
    "large/small-launches-on-host-pointer": 2_000,
    "large/two-queues": 15,
    "large/new-buffers": 10,
}


@dataclass(frozen=True)
class Run:
    # Of one launch, call or round.
    seconds: float
    checksum: float
    touched_bytes: int = 0
    peak_bytes: int = 0

    @staticmethod
    def parse(kind: str | int, output: str) -> "Run":
        words = output.split()
        if kind in {"kernel", "idle-queue"}:
            return Run(float(words[0]), float(words[1]), int(words[2]), int(words[3]))
        return Run(float(words[1]) / int(words[0]), float(words[2]))


def chosen_cases(bench: Bench) -> list[str]:
    names = [*(f"kernel/{name}" for name in bench.kernel_names()), *_BESIDE_IDLE_QUEUE, *_HOST_WORK]
    chosen = [name for name in names if any(fnmatchcase(name, glob) for glob in bench.only)]
    if not chosen:
        raise RunError(f"--only matches none of: {', '.join(names)}")
    return chosen


def measure(bench: Bench) -> Iterator[Row]:
    chosen = chosen_cases(bench)
    costs: dict[str, list[dict[str, float]]] = {}
    faults = []
    for name in chosen:
        kind, case = name.split("/")
        try:
            runs = _simulate(bench, arguments_of(bench, name), _SETS)
            costs.setdefault(kind, []).append({each: runs[each].seconds / runs["none"].seconds for each in _TARGETS})
            times = ", ".join(f"{each} {duration(run.seconds)}" for each, run in runs.items())
            yield _cost_row(f"Time: {name}", costs[kind][-1], times)
            if kind == "kernel":
                yield _memory_row(name, runs["none"], runs["all"])
            if kind == "kernel" and Path(OCLGRIND.library).exists():
                yield _oclgrind_row(bench, case)
        except RunError as error:
            faults.append(f"{name}: {error}")
    for kind, ratios in costs.items():
        means = {each: statistics.geometric_mean(cost[each] for cost in ratios) for each in _TARGETS}
        yield _cost_row(f"Time: {kind}/*", means, f"geometric means of {len(ratios)} ratios")
    agreeing = f"{len(chosen) - len(faults)} of {len(chosen)}"
    yield Row("Same results, and nothing reported", "every case", agreeing, not faults, "")
    if faults:
        raise RunError("\n".join(faults))


def arguments_of(bench: Bench, name: str) -> list[str | int]:
    if name in _HOST_WORK:
        return [*name.split("/"), _HOST_WORK[name] // (10 if bench.quick else 1)]
    return [*name.split("/"), 10 if bench.quick else 100, 5]


def _simulate(bench: Bench, arguments: Sequence[str | int], sets: Sequence[str]) -> dict[str, Run]:
    """The median run of each set of checks, which take turns. Raises RunError at a report or a different result."""
    runs: dict[str, list[Run]] = {checks: [] for checks in sets}
    with bench.workspace(bench.workload(*arguments)) as workspace:
        for _ in range(bench.repeats):
            for checks in sets:
                workspace.tools = replace(bench.tools, checks=checks)
                result = succeeded(workspace.simulate())
                if result.stderr:
                    raise RunError(f"under {checks}: {result.describe()}")
                runs[checks].append(Run.parse(arguments[0], result.stdout))
    if len({run.checksum for each in runs.values() for run in each}) > 1:
        raise RunError(f"the results differ: {runs}")
    # The peak is a median too, since the first run also compiles.
    return {
        checks: replace(
            each[0],
            seconds=statistics.median(run.seconds for run in each),
            peak_bytes=statistics.median_low(run.peak_bytes for run in each),
        )
        for checks, each in runs.items()
    }


def duration(seconds: float) -> str:
    if seconds < 1e-5:
        return f"{seconds * 1e9:,.0f} ns"
    return f"{seconds * 1e6:,.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def _cost_row(what: str, costs: dict[str, float], detail: str) -> Row:
    target = ", ".join(f"{checks} {most}" for checks, most in _TARGETS.items())
    measured = ", ".join(f"{checks} {cost:.2f}" for checks, cost in costs.items())
    return Row(what, f"{target} times none", measured, all(costs[each] <= _TARGETS[each] for each in costs), detail)


def _memory_row(name: str, plain: Run, checked: Run) -> Row:
    """What `all` needs is the kernel's own memory, and what it adds to the peak."""
    touched = plain.touched_bytes
    ratio = (touched + checked.peak_bytes - plain.peak_bytes) / touched
    detail = (
        f"touched {touched / 1e6:.1f} MB; peak under none {plain.peak_bytes / 1e6:.1f} MB, "
        f"all {checked.peak_bytes / 1e6:.1f} MB"
    )
    met = ratio <= _MEMORY_TARGET if touched >= _LEAST_JUDGED_BYTES else None
    return Row(f"Memory: {name}", f"{_MEMORY_TARGET} times what is touched", f"{ratio:.2f}", met, detail)


def _oclgrind_row(bench: Bench, kernel: str) -> Row:
    what, target = f"Beside Oclgrind: kernel/{kernel}", f"{_OCLGRIND_TARGET} times as fast"
    ours = _simulate(bench, ("kernel", kernel, _OCLGRIND_PERCENT, 9), ["all"])["all"]
    with bench.workspace(bench.workload("kernel", kernel, _OCLGRIND_PERCENT, 1)) as workspace:
        workspace.tools = replace(bench.tools, limits=_OCLGRIND_LIMITS)
        workspace.environment = _OCLGRIND_CHECKS
        result = workspace.bare(OCLGRIND)
    detail = f"on {_OCLGRIND_PERCENT}% of the range: all {duration(ours.seconds)}, Oclgrind "
    if result.status != 0:
        return Row(what, target, "no figure", None, detail + f"failed ({result.describe().splitlines()[0]})")
    theirs = Run.parse("kernel", result.stdout)
    detail += f"{duration(theirs.seconds)} in {theirs.peak_bytes / 1e6:.0f} MB"
    detail += ", with a report" if result.stderr else ""
    if not math.isclose(theirs.checksum, ours.checksum, rel_tol=1e-3):
        return Row(what, target, "no figure", None, detail + ", and another result")
    ratio = theirs.seconds / ours.seconds
    return Row(what, target, f"{ratio:,.0f}", ratio >= _OCLGRIND_TARGET, detail)
