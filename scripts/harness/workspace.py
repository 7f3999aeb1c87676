"""Runs one program bare, simulated, recorded, replayed or rerun, in a directory of its own."""

import json
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import process
from harness.case import Case, Finding
from harness.driver import Driver, expose
from harness.process import Limits, Result

_compiling = threading.Lock()


def _vendor_names(entry: bytes) -> set[bytes]:
    """From the symbols of bitcode: the library's functions for assembly, and mangled built-in functions."""
    mangled = re.findall(rb"_Z(\d+)((?:amd|intel)_\w+)", entry)
    return {name[: int(length)] for length, name in mangled} | set(re.findall(rb"builtin\.((?:ptx|gcn)_\w+)", entry))


class RunError(Exception):
    """A run did not do what was expected of it."""


@dataclass(frozen=True)
class Tools:
    build: Path
    limits: Limits
    preload: str | None
    # For the simulator.
    profile: str | None = None
    checks: str | None = None

    @property
    def launcher(self) -> str:
        return str(self.build / "bin" / "clmimic")

    @property
    def simulator_options(self) -> list[str]:
        return [*(["--as", self.profile] if self.profile else []), *([f"--check={self.checks}"] if self.checks else [])]

    def compiled(self, source: Path) -> str:
        """Not among CMake's targets, since only the conformance run installs the libraries that these need."""
        program = self.build / "conformance" / source.stem
        with _compiling:
            if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
                program.parent.mkdir(exist_ok=True)
                subprocess.run(["c++", "-std=c++14", "-w", str(source), "-o", str(program), "-lOpenCL"], check=True)
        return str(program)


@dataclass(frozen=True)
class Counts:
    """What the timing layer saw, over all the processes of a run."""

    seconds_in_opencl: float
    launches: int
    # Of builds and launches.
    failures: int


@dataclass
class Workspace:
    tools: Tools
    case: Case
    directory: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    on_start: Callable[[int], None] = lambda _: None

    def __post_init__(self) -> None:
        self.trace = self.directory / "program.trace"
        self._counts = self.directory / "opencl-counts"
        self._report = self.directory / "findings.json"
        self._home = self.directory / "home"
        self.directory.mkdir(parents=True, exist_ok=True)
        self.clear_caches()
        for name, text in self.case.files.items():
            (self.directory / name).write_text(text)

    def clear_caches(self) -> None:
        """Forgets the kernels that the program and the driver have compiled."""
        shutil.rmtree(self._home, ignore_errors=True)
        (self._home / "cache").mkdir(parents=True)

    def bare(self, driver: Driver | None) -> Result:
        return self._run("bare", [], driver)

    def simulate(self) -> Result:
        return self._run("simulate", [self.tools.launcher, "run", *self.tools.simulator_options, "--"], None)

    def record(self, driver: Driver) -> Result:
        # Removed here, so that the time to drop an earlier trace is not counted as the recorder's.
        self.trace.unlink(missing_ok=True)
        return self._run("record", [self.tools.launcher, "record", "-o", str(self.trace), "--"], driver)

    def replay(self, *, cold: bool) -> Result:
        options = [*self.case.replay_options, *(["--cold"] if cold else [])]
        launcher = [self.tools.launcher, "replay", str(self.trace), *options, "--"]
        return self._run("replay-cold" if cold else "replay-warm", launcher, None)

    def shell(self, name: str, command: str) -> Result:
        """Runs a command line in place of the program, with no driver to be found."""
        environment = {"XDG_CACHE_HOME": str(self._home / "cache"), **expose(None, self.directory)}
        return process.run(["sh", "-c", command], environment, self.directory / name, self.tools.limits, self.on_start)

    def rerun(self) -> Result:
        command = [self.tools.launcher, "rerun", str(self.trace), *self.tools.simulator_options]
        environment = {"XDG_CACHE_HOME": str(self._home / "cache"), **self.environment}
        return process.run(command, environment, self.directory / "rerun", self.tools.limits)

    def count_calls(self) -> None:
        """Loads the timing layer into the runs that follow."""
        layer = self.tools.build / "lib" / "libbench-timing-layer.so"
        self.environment = {**self.environment, "OPENCL_LAYERS": str(layer), "BENCH_OPENCL_COUNTS": str(self._counts)}

    def counts(self) -> Counts:
        """Of the last run. All zero if the layer was not loaded, which takes ocl-icd 2.3 or later."""
        words = self._counts.read_text().split() if self._counts.exists() else []
        return Counts(sum(map(float, words[0::3])), sum(map(int, words[1::3])), sum(map(int, words[2::3])))

    def collect_findings(self) -> None:
        """Has the simulated runs that follow write a report."""
        self.environment = {**self.environment, "CLMIMIC_REPORT": str(self._report)}

    def findings(self) -> list[Finding]:
        """Of the last simulated run, with the repeats of all its processes folded."""
        entries = json.loads(self._report.read_text())["findings"] if self._report.exists() else []
        return [Finding(entry["check"], entry["message"]) for entry in entries]

    def vendor_code(self) -> list[str]:
        """The vendors' instructions and functions in the programs that the simulator has built, from its cache."""
        entries = (path for path in (self._home / "cache" / "clmimic").rglob("*") if path.is_file())
        return sorted({name.decode() for path in entries for name in _vendor_names(path.read_bytes())})

    def count(self, what: str) -> int:
        """One of the totals in the trace's summary, such as "launches"."""
        command = [self.tools.launcher, "show", str(self.trace), "--summary", "--json"]
        shown = process.run(command, {}, self.directory / "show", self.tools.limits)
        if shown.status != 0:
            raise RunError(f"show: {shown.describe()}")
        return int(json.loads(shown.stdout)[what])

    def _run(self, name: str, launcher: Sequence[str], driver: Driver | None) -> Result:
        environment = {
            "HOME": str(self._home),
            "XDG_CACHE_HOME": str(self._home / "cache"),
            "XDG_DATA_HOME": str(self._home / "data"),
            **expose(driver, self.directory),
            **self.case.environment,
            **self.environment,
        }
        if driver and (preload := driver.preload or self.tools.preload):
            environment["LD_PRELOAD"] = preload
        program, *arguments = self.case.command
        command = [*launcher, self.tools.compiled(self.case.source) if self.case.source else program, *arguments]
        self._counts.unlink(missing_ok=True)
        return process.run(command, environment, self.directory / name, self.tools.limits, self.on_start)
