"""What a sweep adds to each case, beyond the program's own run with the same fault."""

import shlex
from collections.abc import Iterator
from functools import partial

from benchmarks.measure import Bench, Row, medians
from harness.case import Case
from harness.workspace import RunError, Workspace

_TARGET_MS = 10
_FOUND_FAULTS = 86
_NO_CASES = ("--shard", "1/10000")


def measure(bench: Bench) -> Iterator[Row]:
    programs = {
        "one small program": bench.workload("start-up"),
        "100,000 calls": bench.workload("calls", "mixed", 100_000),
        "clinfo": Case("clinfo", ["clinfo"]),
    }
    for name, case in programs.items():
        with bench.workspace(case) as workspace:
            rules = [line.split()[1] for line in _sweep(workspace)[0] if not line.startswith(" ")]
            swept, learning, own = medians(
                bench.repeats,
                partial(_seconds_to_sweep, workspace),
                partial(_seconds_to_sweep, workspace, *_NO_CASES),
                partial(_seconds_alone, workspace, rules),
            )
        added = (swept - learning - own) / len(rules) * 1e3
        detail = (
            f"{len(rules)} cases in {swept:.2f} s, one at a time; "
            f"the clean runs take {learning:.2f} s, and the cases' own runs {own:.2f} s"
        )
        yield Row(f"A case: {name}", f"{_TARGET_MS} ms added", f"{added:.1f} ms", added <= _TARGET_MS, detail)


def _sweep(workspace: Workspace, *options: str) -> tuple[list[str], float]:
    """The lines about the cases, and the time."""
    result = workspace.shell(
        "sweep", shlex.join([workspace.tools.launcher, "sweep", "-j1", *options, "--", *workspace.case.command])
    )
    if result.status not in (0, _FOUND_FAULTS):
        raise RunError(result.describe())
    return result.stdout.splitlines()[:-1], result.seconds


def _seconds_to_sweep(workspace: Workspace, *options: str) -> float:
    return _sweep(workspace, *options)[1]


def _seconds_alone(workspace: Workspace, rules: list[str]) -> float:
    """With the simulator merely registered, and no check that could spend time on a report."""
    simulator = workspace.tools.build / "lib" / "libclmimic-sim.so"
    script = workspace.directory / "cases.sh"
    runs = (f"CLMIMIC_FAIL={shlex.quote(rule)} {shlex.join(workspace.case.command)}\n" for rule in rules)
    script.write_text(f"export OCL_ICD_VENDORS={shlex.quote(str(simulator))} CLMIMIC_CHECK=none\n{''.join(runs)}")
    return workspace.shell("alone", shlex.join(["sh", str(script)])).seconds
