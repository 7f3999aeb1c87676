"""What the launcher and the ICD add to a program that only makes a context and its queues."""

from collections.abc import Iterator

from benchmarks.measure import Bench, Row, medians, succeeded


def measure(bench: Bench) -> Iterator[Row]:
    with bench.workspace(bench.workload("start-up")) as workspace:
        bare, recorded, driverless, replayed = medians(
            # These runs are short, and so both noisy and cheap.
            10 * bench.repeats,
            lambda: succeeded(workspace.bare(bench.driver)).seconds * 1e3,
            lambda: succeeded(workspace.record(bench.driver)).seconds * 1e3,
            lambda: succeeded(workspace.bare(None)).seconds * 1e3,
            lambda: succeeded(workspace.replay(cold=False)).seconds * 1e3,
        )
    yield _row("record", recorded - bare, f"bare {bare:.1f} ms, recorded {recorded:.1f} ms")
    yield _row("replay", replayed - driverless, f"with no driver {driverless:.1f} ms, replayed {replayed:.1f} ms")


def _row(mode: str, added: float, detail: str) -> Row:
    return Row(f"Start-up: {mode}", "at most 10 ms added", f"{added:.1f} ms", added <= 10, detail)
