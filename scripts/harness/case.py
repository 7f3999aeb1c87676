"""What a suite declares: its programs, what must hold of them, and why some can't replay or pass."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

_PROGRAMS = Path(__file__).resolve().parent / "programs"

Verdict = Literal["pass", "skip", "fail"]
# By the name of each test in a case. The empty name is the case as a whole.
Tests = dict[str, Verdict]


@dataclass(frozen=True)
class Case:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    # Written to the working directory, by name.
    files: Mapping[str, str] = field(default_factory=dict)
    # C++ that is compiled to the program which `command` starts with.
    source: Path | None = None
    # A test may provoke errors, and may fail on the real driver; its replay must then fail alike.
    may_fail: bool = False
    # The program tries builds that are meant to fail on some devices.
    probes: bool = False
    # Patterns that the output must hold, and must not.
    expected_output: str = ""
    wrong_output: str = "(?!)"
    # A kernel must have been launched if the output holds this pattern: by default, always. None is never.
    launches_if: str | None = ""
    # A pattern for the figures in the output that come from the host's clock.
    wall_clock: str | None = None
    # The program keeps binaries between runs, so it is also replayed with the cache that recording left.
    caches_binaries: bool = False
    # Exemptions, for input that the program leaves uninitialised or draws at random.
    replay_options: Sequence[str] = ()
    # Left out unless --full is given.
    slow: bool = False

    def must_launch(self, output: str) -> bool:
        return self.launches_if is not None and re.search(self.launches_if, output) is not None


@dataclass(frozen=True)
class KnownCause:
    cases: str  # a glob
    symptom: str  # a pattern for the failure's message, so that the cause excuses no other failure
    reason: str

    def explains(self, case: str, failure: str) -> bool:
        return fnmatchcase(case, self.cases) and re.search(self.symptom, failure) is not None


@dataclass(frozen=True)
class Finding:
    check: str
    # As clmimic prints it, with the heading on the first line.
    message: str


@dataclass(frozen=True)
class KnownFinding:
    """One that was traced to the program's source."""

    check: str
    cause: KnownCause
    # A test that breaks a rule to see what the driver does, rather than a program that is wrong.
    on_purpose: bool = False

    def explains(self, case: str, finding: Finding) -> bool:
        return finding.check == self.check and self.cause.explains(case, finding.message)


def mistake(check: str, cases: str, symptom: str, reason: str) -> KnownFinding:
    return KnownFinding(check, KnownCause(cases, symptom, reason))


def on_purpose(check: str, cases: str, symptom: str, reason: str) -> KnownFinding:
    return KnownFinding(check, KnownCause(cases, symptom, reason), on_purpose=True)


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Callable[[], Sequence[Case]]
    # Why a case does not replay.
    known_causes: Sequence[KnownCause] = ()
    # Why a case fails on a correct driver.
    defects: Sequence[KnownCause] = ()
    findings: Sequence[KnownFinding] = ()
    # Reads the verdicts from a case's output. Without this, a case is one test, which passes if it ends well.
    tests: Callable[[str], Tests] | None = None
    # If not, it is recorded and replayed only when it is named.
    replays: bool = True
    # Why a case's results differ when its recording is rerun on the simulator.
    differences: Sequence[KnownCause] = ()


def python_program(file: str, *arguments: str) -> list[str]:
    """The command for one of programs/, on the interpreter that sees Debian's Python packages."""
    return ["env", f"PYTHONPATH={_PROGRAMS.parents[1]}", "/usr/bin/python3", "-B", str(_PROGRAMS / file), *arguments]


def python_case(name: str, file: str, *arguments: str) -> Case:
    """The program must end by saying that its answers are right, since a finding hides its status."""
    return Case(name, python_program(file, *arguments), expected_output=r"(?m)^right$")


def cpp_case(file: str, topic: str) -> Case:
    """A case that gives its name to one of programs/."""
    return Case(topic, [Path(file).stem, topic], source=_PROGRAMS / file, expected_output="right")
