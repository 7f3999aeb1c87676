"""Real applications: what recording adds to a whole run, and how much of their OpenCL time replay saves."""

import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.measure import Bench, Row, succeeded
from harness.case import Case, Suite
from harness.driver import Driver
from harness.process import Result
from harness.round_trip import check_recording, check_same
from harness.suites import clblast, ffmpeg, hashcat, opencv, pyopencl
from harness.workspace import RunError, Workspace


def measure(bench: Bench) -> Iterator[Row]:
    for case in _cases(quick=bench.quick):
        for cold in (True, False):
            with bench.workspace(case) as workspace:
                yield from _measure_case(bench, workspace, cold=cold)


def _cases(*, quick: bool) -> list[Case]:
    def pick(suite: Suite, name: str) -> Case:
        case = next(case for case in suite.cases() if case.name == name)
        return dataclasses.replace(case, name=f"{suite.name} {name}")

    if quick:
        return [pick(pyopencl.SUITE, "reduction"), pick(ffmpeg.SUITE, "unsharp")]
    return [
        pick(pyopencl.SUITE, "scan"),
        pick(opencv.SUITE, "filters"),
        dataclasses.replace(ffmpeg.filter_case("unsharp", "1280x720", frames=30), name="ffmpeg unsharp"),
        pick(clblast.SUITE, "xgemv"),
        pick(hashcat.SUITE, "mask"),
    ]


def _measure_case(bench: Bench, workspace: Workspace, *, cold: bool) -> Iterator[Row]:
    """Cold: both the program's and the driver's kernel caches are emptied before each run. Warm: they are kept."""
    workspace.count_calls()
    if not cold:
        for driver in bench.drivers:
            succeeded(workspace.bare(driver))

    run = partial(_run, workspace, cold=cold)
    wall: dict[str, list[float]] = defaultdict(list)
    in_opencl: dict[Driver | None, list[float]] = defaultdict(list)  # None is the replayer
    for _ in range(bench.repeats):
        for driver in bench.drivers:
            bare, seconds = run(partial(workspace.bare, driver))
            in_opencl[driver].append(seconds)
            if driver == bench.driver:
                wall["bare"].append(bare.seconds)
        recorded, _ = run(partial(workspace.record, bench.driver))
        check_recording(workspace, recorded)
        wall["recorded"].append(recorded.seconds)
        replayed, seconds = run(partial(workspace.replay, cold=cold))
        check_same(workspace.case, "replay", recorded, replayed)
        in_opencl[None].append(seconds)

    name = f"{workspace.case.name}, {'cold' if cold else 'warm'} caches"
    yield _recording_row(name, statistics.median(wall["bare"]), statistics.median(wall["recorded"]))
    on_drivers = {driver.name: statistics.median(in_opencl[driver]) for driver in bench.drivers}
    yield _replay_row(name, on_drivers, statistics.median(in_opencl[None]))


def _run(workspace: Workspace, start: Callable[[], Result], *, cold: bool) -> tuple[Result, float]:
    """Returns the run, and the seconds that it spent inside OpenCL calls."""
    if cold:
        workspace.clear_caches()
    result = succeeded(start())
    seconds = workspace.counts().seconds_in_opencl
    if seconds == 0:
        raise RunError("the timing layer was not loaded: OPENCL_LAYERS needs ocl-icd 2.3 or later")
    return result, seconds


def _recording_row(name: str, bare: float, recorded: float) -> Row:
    ratio = recorded / bare
    detail = f"bare {bare:.2f} s, recorded {recorded:.2f} s"
    return Row(f"Record {name}", "at most 1.1 times bare", f"{ratio:.2f} times", ratio <= 1.1, detail)


def _replay_row(name: str, on_drivers: dict[str, float], replayed: float) -> Row:
    ratio = min(on_drivers.values()) / replayed
    times = {**on_drivers, "replay": replayed}
    detail = "in OpenCL calls: " + ", ".join(f"{where} {seconds * 1e3:,.1f} ms" for where, seconds in times.items())
    return Row(f"Replay {name}", "at least 5 times shorter", f"{ratio:.1f} times", ratio >= 5, detail)
