"""What a suite declares: its programs, what must hold of them, and why some can't replay."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

_PROGRAMS = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Case:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    # Written to the working directory, by name.
    files: Mapping[str, str] = field(default_factory=dict)
    # A test may fail on the real driver; its replay must then fail alike.
    may_fail: bool = False
    # A pattern that the recorded output must hold.
    expected_output: str = ""
    # The trace must hold a launch if the output holds this pattern: by default, always. None is never.
    launches_if: str | None = ""
    # A pattern for the figures in the output that come from the host's clock.
    wall_clock: str | None = None
    # The program keeps binaries between runs, so it is also replayed with the cache that recording left.
    caches_binaries: bool = False
    # Exemptions, for input that the program leaves uninitialised or draws at random.
    replay_options: Sequence[str] = ()
    # Left out unless --full is given.
    slow: bool = False


@dataclass(frozen=True)
class KnownCause:
    cases: str  # a glob
    symptom: str  # a pattern for the failure's message, so that the cause excuses no other failure
    reason: str

    def explains(self, case: Case, failure: str) -> bool:
        return fnmatchcase(case.name, self.cases) and re.search(self.symptom, failure) is not None


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Callable[[], Sequence[Case]]
    known_causes: Sequence[KnownCause] = ()


def python_program(file: str, *arguments: str) -> list[str]:
    """The command for one of programs/, on the interpreter that sees Debian's Python packages."""
    return ["/usr/bin/python3", str(_PROGRAMS / file), *arguments]
