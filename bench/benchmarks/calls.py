"""Small calls: what recording adds to each, and how many a second replay answers."""

from collections.abc import Iterator

from benchmarks.measure import Bench, Row, medians, succeeded
from harness.process import Result

# Fewer calls for the mixes on which a driver spends microseconds.
_CALLS = {
    "queries": 2_000_000,
    "set-arguments": 2_000_000,
    "create-and-release": 1_000_000,
    "launches": 200_000,
    "launches-with-events": 400_000,
    "launches-with-profiling": 800_000,
    "blocking-transfers": 100_000,
    "non-blocking-transfers": 200_000,
}


def measure(bench: Bench) -> Iterator[Row]:
    for mix, calls in _CALLS.items():
        yield from _measure_mix(bench, mix, calls // 10 if bench.quick else calls)


def _measure_mix(bench: Bench, mix: str, calls: int) -> Iterator[Row]:
    with bench.workspace(bench.workload("calls", mix, calls)) as workspace:
        bare, recorded, replay_seconds = medians(
            bench.repeats,
            lambda: microseconds_a_call(workspace.bare(bench.driver)),
            lambda: microseconds_a_call(workspace.record(bench.driver)),
            # The whole run, so that work done while opening the trace counts.
            lambda: succeeded(workspace.replay(cold=False)).seconds,
        )
        size = workspace.trace.stat().st_size

    added = recorded - bare
    detail = f"bare {bare:.2f} µs, recorded {recorded:.2f} µs, {size / calls:.1f} bytes a call"
    yield Row(f"Record a call: {mix}", "at most 1 µs added", f"{added:.2f} µs", added <= 1, detail)

    millions = calls / replay_seconds / 1e6
    detail = f"{calls:,} calls in {replay_seconds:.3f} s, start-up included"
    yield Row(f"Replay calls: {mix}", "a million a second", f"{millions:.2f} million", millions >= 1, detail)


def microseconds_a_call(result: Result) -> float:
    calls, seconds, _ = succeeded(result).stdout.split()
    return float(seconds) / int(calls) * 1e6
