"""CLBlast's correctness tests: one program for each BLAS routine, with very large generated sources."""

from pathlib import Path

from harness.case import Case, Suite

_PREFIX = "clblast_test_"
_QUICK = {"xaxpy", "xdot", "xgemv", "xger", "xomatcopy"}


def _cases() -> list[Case]:
    programs = {path.name.removeprefix(_PREFIX): path for path in sorted(Path("/usr/bin").glob(f"{_PREFIX}*"))}
    return [
        Case(routine, [str(path)], may_fail=True, expected_output=r"test\(s\) passed", slow=routine not in _QUICK)
        for routine, path in programs.items()
    ]


SUITE = Suite("clblast", _cases)
