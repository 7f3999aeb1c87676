"""Runs one workload on the simulator and its peers in turn, and checks that their results agree."""

import math
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from benchmarks.measure import Bench, succeeded
from harness.case import Case
from harness.driver import OCLGRIND, Driver
from harness.process import Limits, Result
from harness.workspace import RunError, Workspace

SIMULATOR = "clmimic"
# Oclgrind is hundreds of times slower than the others, and its memory has no bound.
_OCLGRIND_LIMITS = Limits(seconds=60, memory_gib=4)

# By the driver's name. A peer that failed or disagreed has none.
Figures = dict[str, float]


@dataclass(frozen=True)
class Runs:
    by_driver: dict[str, list[Result]]

    def whole(self) -> Figures:
        return {name: statistics.median(run.seconds for run in runs) for name, runs in self.by_driver.items()}

    def printed(self, column: int) -> Figures:
        return {
            name: statistics.median(float(run.stdout.split()[column]) for run in runs)
            for name, runs in self.by_driver.items()
        }


def is_chosen(bench: Bench, part: str, case: str) -> bool:
    return any(fnmatch(part, glob) or fnmatch(f"{part}/{case}", glob) for glob in bench.only)


def compilers(bench: Bench) -> list[Driver]:
    return [peer for peer in bench.peers if peer != OCLGRIND]


def limited_for(workspace: Workspace, peer: Driver | None) -> Workspace:
    if peer == OCLGRIND:
        workspace.tools = replace(workspace.tools, limits=_OCLGRIND_LIMITS)
    return workspace


def run_on(workspace: Workspace, peer: Driver | None) -> Result:
    tools = workspace.tools
    try:
        return limited_for(workspace, peer).bare(peer) if peer else workspace.simulate()
    finally:
        workspace.tools = tools


def compare(
    bench: Bench, peers: Sequence[Driver], case: Case, *, checksum_column: int, cold: bool = False, repeats: int = 0
) -> Runs:
    """Unless it is cold, a first round fills the caches. Raises RunError if no peer agrees with the simulator."""
    drivers = {SIMULATOR: None} | {peer.name: peer for peer in peers}
    runs: dict[str, list[Result]] = {name: [] for name in drivers}
    with bench.workspace(case) as workspace:
        for turn in range(0 if cold else -1, repeats or bench.repeats):
            for name in list(runs):
                if cold:
                    workspace.clear_caches()
                result = run_on(workspace, drivers[name])
                if name != SIMULATOR and result.status != 0:
                    print(f"{name} failed on {case.command[1:]}: {result.describe()}", file=sys.stderr)
                    del runs[name]
                elif turn >= 0:
                    runs[name].append(succeeded(result))

    checksums = {name: [float(run.stdout.split()[checksum_column]) for run in each] for name, each in runs.items()}
    expected = checksums[SIMULATOR][0]
    agreeing = [name for name in runs if all(math.isclose(each, expected, rel_tol=1e-3) for each in checksums[name])]
    if SIMULATOR not in agreeing or len(agreeing) < min(len(runs), 2):
        raise RunError(f"the results of {case.command[1:]} differ: {checksums}")
    for name in runs.keys() - agreeing:
        print(f"{name} disagrees on {case.command[1:]}, and is left out", file=sys.stderr)
    return Runs({name: runs[name] for name in agreeing})


def ratio_to_best(times: Figures, family: str = "") -> float:
    """The simulator's time over that of the fastest peer whose name holds `family`, or NaN if none ran."""
    others = [seconds for name, seconds in times.items() if name != SIMULATOR and family in name]
    return times[SIMULATOR] / min(others, default=math.nan)


def at_most(ratio: float, target: float) -> bool | None:
    return None if math.isnan(ratio) else ratio <= target


def listed(figures: Figures, scale: float = 1e3, unit: str = "ms") -> str:
    return ", ".join(f"{name} {figure * scale:,.1f}" for name, figure in figures.items()) + f" {unit}"
