"""Runs one case on the simulator or on a peer, and judges it by what the program itself says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.case import Case, Finding, Suite, Tests
from harness.driver import Driver
from harness.process import Result
from harness.workspace import Counts, Workspace

_FINDING, _LAUNCHER_FAILED = 86, 125


@dataclass(frozen=True)
class Judgement:
    suite: str
    case: str
    driver: str
    tests: Tests
    seconds: float
    launches: int
    # What the simulator reported, whatever the tests say.
    findings: Sequence[Finding]
    # Empty unless a test failed.
    explanation: str
    vendor_code: Sequence[str] = ()

    @property
    def has_failed(self) -> bool:
        return "fail" in self.tests.values()

    @property
    def headline(self) -> str:
        verdict = "FAILED" if self.has_failed else "passed" if "pass" in self.tests.values() else "skipped"
        finding = ", with a finding" if self.findings else ""
        used = f"; built with {', '.join(self.vendor_code)}" if self.vendor_code else ""
        return f"{verdict} {self.suite}/{self.case} on {self.driver}, {self.seconds:.1f} s{finding}{used}"


def judge(suite: Suite, workspace: Workspace, peer: Driver | None) -> Judgement:
    """With no peer, on the simulator."""
    case = workspace.case
    workspace.count_calls()
    workspace.collect_findings()
    result = workspace.bare(peer) if peer else workspace.simulate()
    counts = workspace.counts()
    tests: Tests = suite.tests(result.stdout) if suite.tests else {"": "pass"}
    findings = workspace.findings()
    has_finding = bool(findings) and result.status == _FINDING
    # A finding hides the program's own status, so its output must then show that the answer is right.
    is_status_hidden = has_finding and bool(suite.tests or case.expected_output)
    fault = _fault(case, replace(result, status=0) if is_status_hidden else result, counts, tests)
    if fault and "fail" not in tests.values():
        tests[""] = "fail"
    explanation = f"{fault or 'a test failed'}\n{result.describe()}" if "fail" in tests.values() else ""
    driver = peer.name if peer else "clmimic"
    used = workspace.vendor_code()
    return Judgement(suite.name, case.name, driver, tests, result.seconds, counts.launches, findings, explanation, used)


def _fault(case: Case, result: Result, counts: Counts, tests: Tests) -> str:
    """What is wrong with the run as a whole, whatever its tests say."""
    if result.timed_out or result.status >= _LAUNCHER_FAILED or (result.status != 0 and not case.may_fail):
        return "it ended badly"
    if result.status == _FINDING:
        return "it has a finding that is not in the report"
    if not tests:
        return "it gave no verdict"
    if not re.search(case.expected_output, result.stdout) or re.search(case.wrong_output, result.stdout):
        return "its output is wrong"
    if counts.launches == 0 and case.must_launch(result.stdout):
        return "no kernel was launched"
    # An application meets these by doing that part of its work on the CPU, without a word.
    if counts.failures > 0 and not (case.may_fail or case.probes):
        return f"{counts.failures} builds or launches failed"
    return ""
