"""PyOpenCL's own tests, which Debian ships among its documentation."""

import re
from pathlib import Path

from harness.case import Case, Suite, Tests, Verdict, mistake, on_purpose

_TESTS = Path("/usr/share/doc/python-pyopencl-doc/examples")
_VERDICTS: dict[str, Verdict] = {"PASSED": "pass", "XPASS": "pass", "SKIPPED": "skip", "XFAIL": "skip"}

_FINDINGS = [
    mistake("access", "arrays_in_structs", r"res\[i\] \+=", "It adds up in a buffer that is CL_MEM_WRITE_ONLY."),
    mistake("unordered", "clrandom", "init_ranlux", "It seeds on one queue and draws on another, with no event."),
    on_purpose(
        "uninitialised",
        "wrapper",
        "^read of uninitialised memory",
        "Two tests read a new object, and do not look at what it holds.",
    ),
]


def _cases() -> list[Case]:
    pytest = ["/usr/bin/python3", "-B", "-m", "pytest", "-v", "--tb=short", "-p", "no:cacheprovider"]
    return [
        Case(path.stem.removeprefix("test_"), [*pytest, str(path)], may_fail=True, launches_if=None)
        for path in sorted(_TESTS.glob("test_*.py"))
    ]


def _tests(output: str) -> Tests:
    if not re.search(r"^=+ .* in [\d.]+s.* =+$", output, re.MULTILINE):
        return {}
    lines = re.findall(r"\.py::(\w+.*?) (PASSED|XPASS|SKIPPED|XFAIL|FAILED|ERROR)\b", output)
    # The names hold the device's, which would keep two drivers' results apart.
    return {re.sub(r"<context factory.*>>?", "", name): _VERDICTS.get(word, "fail") for name, word in lines}


SUITE = Suite("pyopencl-tests", _cases, findings=_FINDINGS, tests=_tests, replays=False)
