"""Whole processes that build small programs and run each once."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measure import Bench, Row
from benchmarks.memory import peak_megabytes
from benchmarks.simulator.peers import SIMULATOR, at_most, compare, listed, ratio_to_best, run_on

_TARGETS = {"cold": 0.5, "warm": 0.15}


def measure(bench: Bench) -> Iterator[Row]:
    for what, count, statements, repeats in (("A hello process", 1, 1, 3), ("Forty small programs", 40, 8, 1)):
        case = bench.workload("programs", count, statements)
        for cache, target in _TARGETS.items():
            runs = compare(
                bench, bench.peers, case, checksum_column=1, cold=cache == "cold", repeats=repeats * bench.repeats
            )
            ratio = ratio_to_best(runs.whole(), "oclgrind")
            yield Row(
                f"{what}, {cache}",
                f"{target} of Oclgrind",
                f"{ratio:.2f}",
                at_most(ratio, target),
                listed(runs.whole()),
            )
    yield _memory_row(bench)
    yield _growth_row(bench)


def _memory_row(bench: Bench) -> Row:
    peaks = {}
    for peer in [None, *bench.peers]:
        with bench.workspace(bench.workload("hello-and-wait")) as workspace:
            peaks[peer.name if peer else SIMULATOR] = peak_megabytes(workspace, partial(run_on, workspace, peer))
    detail = f"every process's peak, summed: {listed(peaks, 1, 'MB')}"
    return Row("Memory: hello, cold", "under 100 MB", f"{peaks[SIMULATOR]:.0f} MB", peaks[SIMULATOR] < 100, detail)


def _growth_row(bench: Bench) -> Row:
    before, after = (
        compare(bench, [], bench.workload("programs", 1, size), checksum_column=1, cold=True).printed(0)[SIMULATOR]
        for size in (500, 5000)
    )
    detail = f"{before * 1e3:,.1f} ms, then {after * 1e3:,.1f} ms"
    return Row("Ten times the source", "10 times", f"{after / before:.1f} times", after <= 10 * before, detail)
