"""Real test suites and applications, on fixed work with every cache empty."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from benchmarks.measure import Bench, Row
from benchmarks.simulator.peers import SIMULATOR, Figures, at_most, is_chosen, limited_for, listed
from harness.case import Case, Suite
from harness.suites import clblast, ffmpeg, hashcat, opencv, piglit, pyopencl
from harness.verdicts import judge
from harness.workspace import RunError

# Each suite's cases, and how far apart those that are taken lie. PoCL needs hours for all of piglit.
_WORK = (
    (piglit.SUITE, "*", 16),
    (pyopencl.SUITE, "*", 1),
    (clblast.SUITE, "*", 3),
    (opencv.SUITE, "*", 1),
    (ffmpeg.SUITE, "*", 2),
    (hashcat.SUITE, "mask", 1),
)


def measure(bench: Bench) -> Iterator[Row]:
    ratios = []
    for suite, glob, step in _WORK:
        if not is_chosen(bench, "suites", suite.name):
            continue
        cases = [case for case in suite.cases() if not case.slow and fnmatchcase(case.name, glob)]
        cases = cases[:: step * (4 if bench.quick else 1)]
        inside, wall = _totals(bench, suite, cases)
        ratios.append(inside[SIMULATOR] / inside["best peer"] if inside else math.nan)
        detail = f"{len(cases)} cases; in OpenCL: {listed(inside, 1, 's')}; wall time: {listed(wall, 1, 's')}"
        is_quicker = wall[SIMULATOR] <= wall["best peer"] if wall else None
        yield Row(f"Suite: {suite.name}", "no slower in all", f"{ratios[-1]:.2f} in OpenCL", is_quicker, detail)
    if known := [ratio for ratio in ratios if not math.isnan(ratio)]:
        mean = statistics.geometric_mean(known)
        yield Row("Suites: time in OpenCL", "0.5 of the best", f"{mean:.2f}", at_most(mean, 0.5), "geometric mean")


def _totals(bench: Bench, suite: Suite, cases: list[Case]) -> tuple[Figures, Figures]:
    """Seconds in OpenCL and in all. Each case counts the fastest peer that passes it, and is left out if none does."""
    inside: Figures = defaultdict(float)
    wall: Figures = defaultdict(float)
    for case in cases:
        times = {}
        for peer in [None, *bench.peers]:
            with bench.workspace(case) as workspace:
                judgement = judge(suite, limited_for(workspace, peer), peer)
                if not judgement.has_failed and "pass" in judgement.tests.values():
                    times[judgement.driver] = workspace.counts().seconds_in_opencl, judgement.seconds
        own = times.pop(SIMULATOR, None)
        if own and times:
            for name, (in_opencl, in_all) in ((SIMULATOR, own), ("best peer", min(times.values()))):
                inside[name] += in_opencl
                wall[name] += in_all
    if 0 in inside.values():
        raise RunError("the timing layer was not loaded: OPENCL_LAYERS needs ocl-icd 2.3 or later")
    return inside, wall
