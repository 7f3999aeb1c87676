"""CLBlast's correctness tests: one program for each BLAS routine, with very large generated sources."""

import re
from pathlib import Path

from harness.case import Case, KnownCause, Suite, Tests, Verdict, mistake, python_program

_PREFIX = "clblast_test_"
_SHUFFLES_PASSED = "all products are right"
_QUICK = {"xaxpy", "xdot", "xgemv", "xger", "xomatcopy"}

_FACTORS_AS_HALVES = "In half precision it uploads its factors as halves, and the kernel reads floats."

# PoCL has no half precision, and Intel's CPU runtime fails iHAMAX and HAXPYBATCHED too.
_DEFECTS = [
    KnownCause("xamax", r"^failed: iHAMAX\na test failed", "In half precision it disagrees with its reference."),
    KnownCause(
        "x*batched",
        r"^failed: H\w+\na test failed(.|\n)*only 2 bytes left in 'arg_alphas'",
        _FACTORS_AS_HALVES,
    ),
]

_FINDINGS = [mistake("bounds", "x*batched", r"'arg_(alpha|beta)s'", _FACTORS_AS_HALVES)]

_DIFFERENCES = [
    KnownCause("*", r"element \d+ \(half\).*relative error 0\.0[1-4]", "Sums in half precision round differently."),
]


def _cases() -> list[Case]:
    programs = {path.name.removeprefix(_PREFIX): path for path in sorted(Path("/usr/bin").glob(f"{_PREFIX}*"))}
    return [
        Case("shuffles", python_program("use_clblast.py"), expected_output=_SHUFFLES_PASSED, slow=True),
        *(
            Case(routine, [str(path)], may_fail=True, expected_output=r"test\(s\) passed", slow=routine not in _QUICK)
            for routine, path in programs.items()
        ),
    ]


def _tests(output: str) -> Tests:
    """One for each precision of the routine."""
    if _SHUFFLES_PASSED in output:
        return {"": "pass"}
    totals = r"Starting tests for the '(\w+)'.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) failed"
    plain = re.sub(r"\x1b\[\d+m", "", output)
    return {name: _verdict(int(passed), int(failed)) for name, passed, failed in re.findall(totals, plain, re.DOTALL)}


def _verdict(passed: int, failed: int) -> Verdict:
    if failed > 0:
        return "fail"
    return "pass" if passed > 0 else "skip"


SUITE = Suite("clblast", _cases, defects=_DEFECTS, findings=_FINDINGS, tests=_tests, differences=_DIFFERENCES)
