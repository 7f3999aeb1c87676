"""Decides whether one case replays as it was recorded."""

import difflib
import itertools
import re

from harness.case import Case
from harness.driver import Driver
from harness.process import Result
from harness.workspace import RunError, Workspace

_LAUNCHER_FAILED = 125


def check_round_trip(workspace: Workspace, driver: Driver, *, against_bare: bool) -> int:
    """Returns the number of launches that were replayed, or raises RunError."""
    case = workspace.case
    recorded = workspace.record(driver)
    launches = check_recording(workspace, recorded)
    check_same(case, "cold replay", recorded, workspace.replay(cold=True))
    if case.caches_binaries:
        check_same(case, "warm replay", recorded, workspace.replay(cold=False))
    if against_bare:
        workspace.clear_caches()
        check_same(case, "bare run", recorded, workspace.bare(driver))
    return launches


def check_recording(workspace: Workspace, recorded: Result) -> int:
    """Returns the number of launches, since many programs fall back to the CPU without a word."""
    case = workspace.case
    if recorded.timed_out or recorded.status == _LAUNCHER_FAILED or (recorded.status != 0 and not case.may_fail):
        raise RunError(f"record: {recorded.describe()}")
    if not re.search(case.expected_output, recorded.stdout):
        raise RunError(f"record: the output lacks {case.expected_output!r}")
    launches = workspace.count("launches")
    if launches == 0 and case.must_launch(recorded.stdout):
        raise RunError("record: no kernel was launched")
    return launches


def check_same(case: Case, name: str, recorded: Result, other: Result) -> None:
    """Standard error is not compared: the launcher and the driver's compiler write there."""
    if other.timed_out or other.status != recorded.status:
        raise RunError(f"{name}, of a recording with status {recorded.status}: {other.describe()}")
    expected, actual = _comparable(case, recorded), _comparable(case, other)
    if expected != actual:
        difference = itertools.islice(difflib.unified_diff(expected, actual, n=0, lineterm=""), 2, 12)
        raise RunError("\n".join([f"{name}: the output differs", *(line[:200] for line in difference)]))


def _comparable(case: Case, result: Result) -> list[str]:
    text = re.sub(case.wall_clock, "<time>", result.stdout) if case.wall_clock else result.stdout
    return text.split("\n")
