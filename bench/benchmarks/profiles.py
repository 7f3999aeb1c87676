"""What a vendor's profile adds to the simulator's start-up, and to a call."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.calls import microseconds_a_call
from benchmarks.measure import Bench, Row, medians, succeeded
from harness.process import Result
from harness.workspace import Workspace

# The measured ones are the largest, and the last two have the most ancestors and quirks.
_PROFILES = ("nvidia-h100", "intel-cpu", "pocl", "nvidia-rtx3090-550", "amd-rocm-gfx1100-rx7900xtx")
_CALLS = {"queries": 2_000_000, "set-arguments": 2_000_000, "launches": 200_000}


def measure(bench: Bench) -> Iterator[Row]:
    with bench.workspace(bench.workload("start-up")) as workspace:
        runs = [partial(_milliseconds, workspace, profile) for profile in (None, *_PROFILES)]
        plain, *others = medians(20 * bench.repeats, *runs)
    for profile, time in zip(_PROFILES, others, strict=True):
        added = time - plain
        yield Row(f"Start-up: {profile}", "under 2 ms added", f"{added:.1f} ms", added < 2, f"generic {plain:.1f} ms")

    for mix, calls in _CALLS.items():
        with bench.workspace(bench.workload("calls", mix, calls)) as workspace:
            runs = [partial(_nanoseconds_a_call, workspace, profile) for profile in (None, _PROFILES[0])]
            plain, vendors = medians(bench.repeats, *runs)
        yield Row(f"A call: {mix}", "", f"{vendors:.0f} ns", None, f"under {_PROFILES[0]}; generic {plain:.0f} ns")


def _simulate(workspace: Workspace, profile: str | None) -> Result:
    return replace(workspace, tools=replace(workspace.tools, profile=profile)).simulate()


def _milliseconds(workspace: Workspace, profile: str | None) -> float:
    return succeeded(_simulate(workspace, profile)).seconds * 1e3


def _nanoseconds_a_call(workspace: Workspace, profile: str | None) -> float:
    return microseconds_a_call(_simulate(workspace, profile)) * 1e3
