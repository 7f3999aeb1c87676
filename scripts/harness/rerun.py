"""Decides whether one case's recording reruns on the simulator with the same results."""

import re

from harness.case import Suite
from harness.driver import Driver
from harness.round_trip import check_recording
from harness.workspace import RunError, Workspace

_FINDING = 86
# A finding's heading ends with its check's name. Any other message is a difference, a failure or a note.
_OTHER_MESSAGE = re.compile(r"^clmimic: (?!.*\[[a-z-]+\]$).*(?:\n  .*)*", re.MULTILINE)


def check_rerun(suite: Suite, workspace: Workspace, driver: Driver) -> int:
    """Returns the number of launches that were rerun, or raises RunError. The suite's known findings are allowed."""
    launches = check_recording(workspace, workspace.record(driver))
    workspace.collect_findings()
    result = workspace.rerun()
    if result.status == 0:
        return launches
    if result.timed_out or result.status != _FINDING:
        raise RunError(f"rerun: {result.describe()}")
    problems = [message for message in _OTHER_MESSAGE.findall(result.stderr) if "in the recording" in message]
    findings = workspace.findings()
    problems += [
        finding.message
        for finding in findings
        if not any(known.explains(workspace.case.name, finding) for known in suite.findings)
    ]
    if problems or not findings:
        raise RunError("rerun: " + ("\n".join(problems) or result.describe()))
    return launches
