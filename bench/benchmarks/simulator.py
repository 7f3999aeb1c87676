"""The simulator beside the other drivers: start-up, compiling, kernels, memory, and how the times grow."""

import math
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.measure import Bench, Row, succeeded
from benchmarks.memory import peak_megabytes
from harness.driver import OCLGRIND, Driver
from harness.process import Limits, Result
from harness.workspace import RunError, Workspace

_SIMULATOR = "clmimic"
# Oclgrind is hundreds of times slower than the others, and its memory has no bound.
_OCLGRIND_LIMITS = Limits(seconds=60, memory_gib=4)
_OCLGRIND_PERCENT = 1

_HELLO = ("programs", 1, 1)

# None is the simulator.
_Drivers = Sequence[Driver | None]


@dataclass(frozen=True)
class _Times:
    """Medians in seconds, by the driver's name. A peer that failed or disagreed has none."""

    whole_run: dict[str, float]
    # As the workload measured it, with no start-up.
    work: dict[str, float]


def measure(bench: Bench) -> Iterator[Row]:
    compilers: _Drivers = [None, *(driver for driver in bench.drivers if driver.name != OCLGRIND.name)]
    everyone = [*compilers, OCLGRIND] if Path(OCLGRIND.library).exists() else compilers
    yield _start_row("A whole hello process, cold", _time(bench, everyone, _HELLO, repeats=3 * bench.repeats).whole_run)
    yield _start_row("Forty small programs, cold", _time(bench, everyone, ("programs", 40, 8)).whole_run)
    yield from _kernel_rows(bench, compilers, with_oclgrind=OCLGRIND in everyone)
    yield _memory_row(bench, everyone)
    yield _growth_row(bench, "source", ("programs", 1, 500), ("programs", 1, 5000))
    yield _growth_row(bench, "range", ("kernel", "hash", 10, 9), ("kernel", "hash", 100, 9))


def _name(driver: Driver | None) -> str:
    return driver.name if driver else _SIMULATOR


def _run(workspace: Workspace, driver: Driver | None, *, cold: bool = True) -> Result:
    if cold:
        workspace.clear_caches()
    if driver is None:
        return workspace.simulate()
    if driver == OCLGRIND:
        workspace = replace(workspace, tools=replace(workspace.tools, limits=_OCLGRIND_LIMITS))
    return workspace.bare(driver)


def _time(bench: Bench, drivers: _Drivers, arguments: Sequence[str | int], repeats: int = 0) -> _Times:
    """The drivers take turns. Raises RunError unless the simulator's checksum is that of some peer that ran."""
    runs: dict[str, list[Result]] = {_name(driver): [] for driver in drivers}
    with bench.workspace(bench.workload(*arguments)) as workspace:
        for _ in range(repeats or bench.repeats):
            for driver in [driver for driver in drivers if _name(driver) in runs]:
                # A kernel's time leaves out compiling, so the caches may as well save that.
                result = _run(workspace, driver, cold=arguments[0] != "kernel")
                if driver and result.status != 0:
                    print(f"{driver.name} failed on {arguments}: {result.describe()}", file=sys.stderr)
                    del runs[driver.name]
                else:
                    runs[_name(driver)].append(succeeded(result))

    checksums = {name: [float(result.stdout.split()[1]) for result in results] for name, results in runs.items()}
    expected = checksums[_SIMULATOR][0]
    agreeing = [name for name in runs if all(math.isclose(each, expected, rel_tol=1e-3) for each in checksums[name])]
    if _SIMULATOR not in agreeing or len(agreeing) < min(len(runs), 2):
        raise RunError(f"the results of {arguments} differ: {checksums}")
    return _Times(
        {name: statistics.median(result.seconds for result in runs[name]) for name in agreeing},
        {name: statistics.median(float(result.stdout.split()[0]) for result in runs[name]) for name in agreeing},
    )


def _milliseconds(times: dict[str, float]) -> str:
    return ", ".join(f"{name} {seconds * 1e3:,.1f} ms" for name, seconds in times.items())


def _start_row(what: str, times: dict[str, float]) -> Row:
    peers = {name: seconds for name, seconds in times.items() if name != _SIMULATOR}
    if not peers:
        raise RunError(f"no other driver ran: {what}")
    ratio = times[_SIMULATOR] / min(peers.values())
    return Row(what, "faster than every peer", f"{ratio:.2f} of the best", ratio < 1, _milliseconds(times))


def _kernel_rows(bench: Bench, drivers: _Drivers, *, with_oclgrind: bool) -> Iterator[Row]:
    ratios: dict[str, list[float]] = {}
    for name in bench.kernel_names():
        times = _time(bench, drivers, ("kernel", name, 10 if bench.quick else 100, 5)).work
        detail = _milliseconds(times)
        for peer in times.keys() - {_SIMULATOR}:
            ratios.setdefault(peer, []).append(times[_SIMULATOR] / times[peer])
        if with_oclgrind and not bench.quick:
            small = _time(bench, [None, OCLGRIND], ("kernel", name, _OCLGRIND_PERCENT, 1), repeats=1).work
            detail += f"; on {_OCLGRIND_PERCENT}% of the range: {_milliseconds(small)}"
        ratio = times[_SIMULATOR] / times.get(bench.driver.name, math.nan)
        yield Row(f"Kernel: {name}", "", f"{ratio:.2f} of {bench.driver.name}", None, detail)
    for peer, each in sorted(ratios.items()):
        mean = statistics.geometric_mean(each)
        target, met = ("at most 1", mean <= 1) if peer == "pocl" else ("", None)
        yield Row(f"Kernels against {peer}", target, f"{mean:.2f}", met, f"geometric mean of {len(each)} ratios")


def _memory_row(bench: Bench, drivers: _Drivers) -> Row:
    peaks: dict[str, float] = {}
    for driver in drivers:
        with bench.workspace(bench.workload("hello-and-wait")) as workspace:
            peaks[_name(driver)] = peak_megabytes(workspace, partial(_run, workspace, driver))
    detail = "every process's peak, summed: " + ", ".join(f"{name} {peak:.0f} MB" for name, peak in peaks.items())
    return Row("Memory: hello, cold", "under 100 MB", f"{peaks[_SIMULATOR]:.0f} MB", peaks[_SIMULATOR] < 100, detail)


def _growth_row(bench: Bench, what: str, small: Sequence[str | int], large: Sequence[str | int]) -> Row:
    before, after = (_time(bench, [None], arguments).work[_SIMULATOR] for arguments in (small, large))
    detail = f"{before * 1e3:,.1f} ms, then {after * 1e3:,.1f} ms"
    return Row(f"Ten times the {what}", "at most 10 times", f"{after / before:.1f} times", after <= 10 * before, detail)
