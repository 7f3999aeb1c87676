"""Records other projects' programs on a real driver, replays them with none, and compares status and output.

With --rerun, reruns each recording on the simulator instead, and expects the recorded results.

With --simulate or --peer, runs them on those drivers instead, and judges them by their own verdicts. The status is then
1 if a case fails on the first of the drivers, or has a finding, for no known cause.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import TypeVar

from harness import process
from harness.case import Case, Suite
from harness.driver import Driver
from harness.options import DRIVER_HELP, add_tool_options, positive, prepare_tools
from harness.report import Outcome, print_report
from harness.rerun import check_rerun
from harness.round_trip import check_round_trip
from harness.suites import SUITES
from harness.verdict_report import print_verdicts
from harness.verdicts import Judgement, judge
from harness.workspace import RunError, Tools, Workspace

_Done = TypeVar("_Done", Outcome, Judgement)


def profile_name(text: str) -> str:
    """A path is made absolute, because each case runs in a directory of its own."""
    return str(Path(text).resolve()) if Path(text).is_file() else text


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    names = ", ".join(suite.name for suite in SUITES)
    parser.add_argument("patterns", nargs="*", metavar="SUITE[/GLOB]", help=f"what to run, from: {names}")
    parser.add_argument("--list", action="store_true", help="name the cases, and run nothing")
    parser.add_argument("--full", action="store_true", help="include slow cases that no glob asks for")
    parser.add_argument("--simulate", action="store_true", help="run on the simulator")
    parser.add_argument("--rerun", action="store_true", help="rerun the recordings on the simulator")
    parser.add_argument("--as", dest="profile", type=profile_name, help="for the simulator: a profile's name or path")
    parser.add_argument("--check", metavar="LIST", help="for the simulator: the checks, as for `clmimic run`")
    parser.add_argument(
        "--peer", type=Driver.find, action="append", default=[], help="run on this driver; may be repeated"
    )
    parser.add_argument("--driver", type=Driver.find, default="pocl", help=DRIVER_HELP)
    parser.add_argument("--bare", action="store_true", help="also compare each recording with a run on the bare driver")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep failed cases' traces, logs and commands there")
    parser.add_argument("-j", "--jobs", type=positive, default=os.cpu_count(), help="cases at once (default: cores)")
    add_tool_options(parser)
    options = parser.parse_args()
    if (options.profile or options.check) and not (options.simulate or options.rerun):
        parser.error("--as and --check need --simulate or --rerun")
    if options.rerun and (options.simulate or options.peer or options.bare):
        parser.error("--rerun cannot go with --simulate, --peer or --bare")
    return options


def select(patterns: list[str], *, full: bool, replaying: bool) -> list[tuple[Suite, Case]]:
    selected: dict[tuple[str, str], tuple[Suite, Case]] = {}
    for pattern in patterns or [suite.name for suite in SUITES if suite.replays or not replaying]:
        name, _, glob = pattern.partition("/")
        matches = {
            (suite.name, case.name): (suite, case)
            for suite in SUITES
            if suite.name == name
            for case in suite.cases()
            if (fnmatchcase(case.name, glob) if glob else full or not case.slow)
        }
        if not matches:
            sys.exit(f"no case matches '{pattern}'; see --list")
        selected |= matches
    return list(selected.values())


def new_directory(parent: Path, *names: str) -> Path:
    return Path(tempfile.mkdtemp(prefix=re.sub(r"[^\w.]+", "-", " ".join(names) + " "), dir=parent))


def record_case(suite: Suite, case: Case, tools: Tools, options: argparse.Namespace, parent: Path) -> Outcome:
    directory = new_directory(parent, suite.name, case.name)
    # PoCL's own cache outlives the run, because compiling is most of its time. The programs' caches start empty.
    workspace = Workspace(tools, case, directory, {"POCL_CACHE_DIR": str(tools.build / "pocl-cache")})
    start = time.monotonic()
    keep = False
    try:
        if options.rerun:
            launches = check_rerun(suite, workspace, options.driver)
            return Outcome(suite.name, case.name, "matched", time.monotonic() - start, launches)
        launches = check_round_trip(workspace, options.driver, against_bare=options.bare)
        return Outcome(suite.name, case.name, "replayed", time.monotonic() - start, launches)
    except RunError as error:
        seconds = time.monotonic() - start
        for cause in suite.differences if options.rerun else suite.known_causes:
            if cause.explains(case.name, str(error)):
                return Outcome(suite.name, case.name, "known", seconds, explanation=cause.reason)
        keep = options.keep is not None
        explanation = f"{error}\nkept in {directory}" if keep else str(error)
        return Outcome(suite.name, case.name, "FAILED", seconds, explanation=explanation)
    finally:
        if not keep:
            shutil.rmtree(directory)


def judge_case(suite: Suite, case: Case, peer: Driver | None, tools: Tools, parent: Path) -> Judgement:
    """Every cache starts empty, so that the drivers' times compare. The directory stays if anything was wrong."""
    directory = new_directory(parent, suite.name, case.name, peer.name if peer else "clmimic")
    judgement = judge(suite, Workspace(tools, case, directory), peer)
    if not judgement.explanation and not judgement.findings:
        shutil.rmtree(directory)
    return judgement


def run_all(jobs: Sequence[Callable[[Path], _Done]], options: argparse.Namespace) -> list[_Done]:
    """Each job is given the directory to make its own in."""
    with tempfile.TemporaryDirectory(prefix="clmimic-conformance-") as scratch:
        parent = (options.keep or Path(scratch)).resolve()
        parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(options.jobs) as pool:
            futures = [pool.submit(job, parent) for job in jobs]
            try:
                for done, future in enumerate(as_completed(futures), start=1):
                    print(f"[{done}/{len(jobs)}] {future.result().headline}", file=sys.stderr)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                process.kill_running()
    return [future.result() for future in futures]


def main() -> int:
    options = parse_options()
    drivers = [*([None] if options.simulate else []), *options.peer]
    cases = select(options.patterns, full=options.full, replaying=not drivers)
    if options.list:
        print("\n".join(f"{suite.name}/{case.name}" for suite, case in cases))
        return 0
    if drivers:
        tools = prepare_tools(options, "clmimic", "clmimic-sim", "bench-timing-layer")
        tools = replace(tools, profile=options.profile, checks=options.check)
        jobs = [partial(judge_case, suite, case, driver, tools) for suite, case in cases for driver in drivers]
        return int(print_verdicts(run_all(jobs, options), SUITES))
    tools = replace(prepare_tools(options, "clmimic"), profile=options.profile, checks=options.check)
    outcomes = run_all([partial(record_case, suite, case, tools, options) for suite, case in cases], options)
    print_report(outcomes, "matched" if options.rerun else "replayed")
    return int(any(outcome.verdict == "FAILED" for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
