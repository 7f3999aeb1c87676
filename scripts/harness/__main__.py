"""Records other projects' programs on a real driver, replays them with none, and compares status and output."""

import argparse
import os
import re
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatchcase
from pathlib import Path

from harness import process
from harness.case import Case, Suite
from harness.driver import Driver
from harness.options import DRIVER_HELP, add_tool_options, positive, prepare_tools
from harness.report import Outcome, print_report
from harness.round_trip import check_round_trip
from harness.suites import SUITES
from harness.workspace import RunError, Tools, Workspace


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    names = ", ".join(suite.name for suite in SUITES)
    parser.add_argument("patterns", nargs="*", metavar="SUITE[/GLOB]", help=f"what to run (default: {names})")
    parser.add_argument("--list", action="store_true", help="name the cases, and run nothing")
    parser.add_argument("--full", action="store_true", help="include slow cases that no glob asks for")
    parser.add_argument("--driver", type=Driver.find, default="pocl", help=DRIVER_HELP)
    parser.add_argument("--bare", action="store_true", help="also compare each recording with a run on the bare driver")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep failed cases' traces, logs and commands there")
    parser.add_argument("-j", "--jobs", type=positive, default=os.cpu_count(), help="cases at once (default: cores)")
    add_tool_options(parser)
    return parser.parse_args()


def select(patterns: list[str], *, full: bool) -> list[tuple[Suite, Case]]:
    selected: dict[tuple[str, str], tuple[Suite, Case]] = {}
    for pattern in patterns or [suite.name for suite in SUITES]:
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


def run_case(suite: Suite, case: Case, tools: Tools, options: argparse.Namespace, parent: Path) -> Outcome:
    directory = Path(tempfile.mkdtemp(prefix=re.sub(r"[^\w.]+", "-", f"{suite.name} {case.name} "), dir=parent))
    # PoCL's own cache outlives the run, because compiling is most of its time. The programs' caches start empty.
    workspace = Workspace(tools, case, directory, {"POCL_CACHE_DIR": str(tools.build / "pocl-cache")})
    start = time.monotonic()
    keep = False
    try:
        launches = check_round_trip(workspace, options.driver, against_bare=options.bare)
        return Outcome(suite.name, case.name, "replayed", time.monotonic() - start, launches)
    except RunError as error:
        seconds = time.monotonic() - start
        for cause in suite.known_causes:
            if cause.explains(case, str(error)):
                return Outcome(suite.name, case.name, "known", seconds, explanation=cause.reason)
        keep = options.keep is not None
        explanation = f"{error}\nkept in {directory}" if keep else str(error)
        return Outcome(suite.name, case.name, "FAILED", seconds, explanation=explanation)
    finally:
        if not keep:
            shutil.rmtree(directory)


def run_cases(cases: list[tuple[Suite, Case]], options: argparse.Namespace) -> list[Outcome]:
    tools = prepare_tools(options, "clmimic")
    with tempfile.TemporaryDirectory(prefix="clmimic-conformance-") as scratch:
        parent = (options.keep or Path(scratch)).resolve()
        parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(options.jobs) as pool:
            futures = [pool.submit(run_case, suite, case, tools, options, parent) for suite, case in cases]
            try:
                for done, future in enumerate(as_completed(futures), start=1):
                    outcome = future.result()
                    print(f"[{done}/{len(cases)}] {outcome.verdict} {outcome.suite}/{outcome.case}", file=sys.stderr)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                process.kill_running()
    return [future.result() for future in futures]


def main() -> int:
    options = parse_options()
    cases = select(options.patterns, full=options.full)
    if options.list:
        print("\n".join(f"{suite.name}/{case.name}" for suite, case in cases))
        return 0
    outcomes = run_cases(cases, options)
    print_report(outcomes)
    return int(any(outcome.verdict == "FAILED" for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
