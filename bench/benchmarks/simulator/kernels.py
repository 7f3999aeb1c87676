"""A launch of each kernel once it is built: beside the peers, on one core, and at a tenth of the size."""

import math
import os
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.measure import Bench, Row
from benchmarks.simulator.peers import SIMULATOR, Runs, at_most, compare, compilers, is_chosen, listed, ratio_to_best
from benchmarks.simulator.plot import plot_ratios
from harness.driver import OCLGRIND, Driver

_SECONDS, _CHECKSUM, _PEAK_BYTES = 0, 1, 3
_LAUNCHES = 9
_OCLGRIND_PERCENT = 1
# It has no range to share out or to shrink.
_SERIAL = "one-work-item"


def measure(bench: Bench) -> Iterator[Row]:
    percent = 10 if bench.quick else 100
    ratios: dict[str, dict[str, float]] = {"PoCL": {}, "Intel": {}}
    from_oclgrind, from_one_core, time_growth, memory_growth = [], [], [], []
    for name in (name for name in bench.kernel_names() if is_chosen(bench, "kernels", name)):
        runs = _launch(bench, compilers(bench), name, percent)
        times, peaks = runs.printed(_SECONDS), runs.printed(_PEAK_BYTES)
        for family, each in ratios.items():
            each[name] = ratio_to_best(times, family.lower())
        measured = ", ".join(f"{each[name]:.2f} of {family}" for family, each in ratios.items())
        detail = f"{listed(times)}; {listed(peaks, 1e-6, 'MB')}"
        yield Row(f"Kernel: {name}", "2 of PoCL", measured, at_most(ratios["PoCL"][name], 2), detail)
        if bench.quick or name == _SERIAL:
            continue
        from_one_core.append(_launch(bench, [], name, percent, cores=1).printed(_SECONDS)[SIMULATOR] / times[SIMULATOR])
        tenth = _launch(bench, [], name, percent // 10)
        time_growth.append(times[SIMULATOR] / tenth.printed(_SECONDS)[SIMULATOR])
        memory_growth.append(peaks[SIMULATOR] / tenth.printed(_PEAK_BYTES)[SIMULATOR])
        if OCLGRIND in bench.peers:
            from_oclgrind.append(1 / ratio_to_best(_beside_oclgrind(bench, name).printed(_SECONDS)))

    yield from _mean_row("Kernels against the faster PoCL", list(ratios["PoCL"].values()), most=0.5)
    yield from _mean_row("Kernels against Intel's runtime", list(ratios["Intel"].values()), most=2)
    yield from _mean_row(f"Times faster than Oclgrind, on {_OCLGRIND_PERCENT}% of the range", from_oclgrind, least=500)
    yield from _mean_row(f"Times faster on {os.cpu_count()} cores than on one", from_one_core, least=1.8)
    yield from _mean_row("Time for ten times the range", time_growth, most=10)
    yield from _mean_row("Memory for ten times the range", memory_growth, most=10)
    if bench.plot:
        plot_ratios(ratios, bench.plot)


def _launch(bench: Bench, peers: Sequence[Driver], name: str, percent: int, cores: int = 0) -> Runs:
    case = bench.workload("kernel", name, percent, _LAUNCHES)
    return compare(bench, peers, bench.on_one_core(case) if cores == 1 else case, checksum_column=_CHECKSUM)


def _beside_oclgrind(bench: Bench, name: str) -> Runs:
    """Oclgrind can afford one launch. The simulator's is too short to time alone."""
    case = bench.workload("kernel", name, _OCLGRIND_PERCENT, 1)
    slow = compare(bench, [OCLGRIND], case, checksum_column=_CHECKSUM, cold=True, repeats=1)
    many = replace(case, command=[*case.command[:-1], "201"])
    return Runs(slow.by_driver | compare(bench, [], many, checksum_column=_CHECKSUM, repeats=1).by_driver)


def _mean_row(what: str, ratios: list[float], *, least: float = 0, most: float = math.inf) -> Iterator[Row]:
    if known := [ratio for ratio in ratios if not math.isnan(ratio)]:
        mean = statistics.geometric_mean(known)
        detail = f"geometric mean of {len(known)}, from {min(known):,.2f} to {max(known):,.2f}"
        target = f"at least {least}" if least else f"at most {most}"
        yield Row(what, target, f"{mean:,.2f}", least <= mean <= most, detail)
