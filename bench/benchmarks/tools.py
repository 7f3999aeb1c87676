"""The commands that work on a trace: their time, how it grows with the trace, and their peak memory.

Each is run once at each size, since the largest take minutes.
"""

import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.measure import Bench, Row, succeeded
from benchmarks.memory import peak_megabytes
from harness.case import Case
from harness.process import Result
from harness.workspace import RunError, Workspace

_MEMORY_LIMIT_MB = 256
_AT_ONCE_SECONDS = 1.0
# How much longer each call or byte may take in the larger trace. Caches explain some.
_LINEAR_SLACK = 1.5
_DIFFERS = 86


@dataclass(frozen=True)
class _Tool:
    name: str
    # For a shell, with {trace}, {unlike} (another program's, as long), {launch} (the last) and {output}.
    arguments: str
    at_once: bool = False
    status: int = 0


_TOOLS = (
    _Tool("show-summary", "show {trace} --summary", at_once=True),
    _Tool("show-first-lines", "show {trace} | head -n 40 | grep -c .", at_once=True),
    _Tool("show-all", "show {trace} > /dev/null"),
    _Tool("diff-same", "diff {trace} {trace}"),
    _Tool("diff-unlike", "diff {trace} {unlike}", status=_DIFFERS),
    _Tool("trim", "trim {trace} -o {output} --keep {launch}"),
    _Tool("export-c", "export {trace} --to c -o {output}"),
    _Tool("export-perfetto", "export {trace} --to perfetto -o {output}"),
    _Tool("rerun", "rerun {trace}"),
)


@dataclass(frozen=True)
class _Series:
    name: str
    sizes: tuple[int, int]
    describe: Callable[[int], str]
    # The workload's arguments before the size.
    workload: tuple[str, str]
    unlike: tuple[str, str]


@dataclass(frozen=True)
class _Figures:
    seconds: float
    megabytes: float


def measure(bench: Bench) -> Iterator[Row]:
    calls = (50_000, 500_000) if bench.quick else (1_000_000, 10_000_000)
    data = (100 * 10**6, 400 * 10**6) if bench.quick else (10**9, 4 * 10**9)
    for series in (
        _Series("calls", calls, "{:,} calls".format, ("calls", "mixed"), ("calls", "host-pointers")),
        _Series("data", data, lambda size: f"{size / 1e9:g} GB", ("processed", "floats"), ("processed", "random")),
    ):
        tools = [tool for tool in _TOOLS if any(fnmatch(f"{tool.name}/{series.name}", glob) for glob in bench.only)]
        if tools:
            small, large = (_measure_size(bench, series, size, tools) for size in series.sizes)
            for tool in tools:
                yield _row(tool, series, small[tool], large[tool])


def _measure_size(bench: Bench, series: _Series, size: int, tools: list[_Tool]) -> dict[_Tool, _Figures | RunError]:
    with ExitStack() as stack:

        def recorded(case: Case) -> Workspace:
            workspace = stack.enter_context(bench.workspace(case))
            succeeded(workspace.record(bench.driver))
            return workspace

        workspace = recorded(bench.workload(*series.workload, size))
        output = workspace.directory / "output"
        words = {"trace": str(workspace.trace), "output": str(output), "launch": f"add@{workspace.count('launches')}"}
        if any("{unlike}" in tool.arguments for tool in tools):
            words["unlike"] = str(recorded(bench.workload(*series.unlike, size)).trace)
        results = {}
        for tool in tools:
            results[tool] = _run(workspace, tool, {name: shlex.quote(word) for name, word in words.items()})
            _remove(output)
        return results


def _run(workspace: Workspace, tool: _Tool, words: dict[str, str]) -> _Figures | RunError:
    runs: list[Result] = []

    def run() -> Result:
        command = f"{shlex.quote(workspace.tools.launcher)} {tool.arguments.format(**words)}; test $? = {tool.status}"
        runs.append(workspace.shell(tool.name, command))
        return runs[0]

    try:
        megabytes = peak_megabytes(workspace, run)
    except RunError as error:
        return error
    return _Figures(runs[0].seconds, megabytes)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _row(tool: _Tool, series: _Series, small: _Figures | RunError, large: _Figures | RunError) -> Row:
    what = f"{tool.name} on {series.describe(series.sizes[1])}"
    target = f"{f'under {_AT_ONCE_SECONDS:g} s' if tool.at_once else 'linear'}; under {_MEMORY_LIMIT_MB} MB"
    if isinstance(small, RunError) or isinstance(large, RunError):
        error = small if isinstance(small, RunError) else large
        return Row(what, target, "failed", False, " ".join(str(error).split()))
    scale = series.sizes[1] / series.sizes[0]
    growth = large.seconds / small.seconds
    is_quick = large.seconds < _AT_ONCE_SECONDS if tool.at_once else growth <= _LINEAR_SLACK * scale
    return Row(
        what,
        target,
        f"{large.seconds:.2f} s; {large.megabytes:.0f} MB",
        is_quick and max(small.megabytes, large.megabytes) < _MEMORY_LIMIT_MB,
        f"{growth:.1f} times as long as on {series.describe(series.sizes[0])}"
        f" ({small.seconds:.2f} s; {small.megabytes:.0f} MB)",
    )
