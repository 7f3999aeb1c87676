"""Measures recording, replay and the simulator beside real drivers, and prints a Markdown table of targets and figures.

Scratch files go under TMPDIR; at full size, `memory` and `tools` need 12 GB there. The status is 1 if a run failed, but
not if a target was missed.
"""

import argparse
import os
import sys
from pathlib import Path

from benchmarks import (
    applications,
    calls,
    checks,
    memory,
    profiles,
    seeds,
    simulator,
    start_up,
    sweep,
    switching,
    tools,
    transfers,
)
from benchmarks.measure import Bench, Row
from harness.driver import Driver, installed_drivers
from harness.options import DRIVER_HELP, add_tool_options, positive, prepare_tools
from harness.table import markdown_table
from harness.workspace import RunError

_GROUPS = {
    "applications": applications.measure,
    "calls": calls.measure,
    "transfers": transfers.measure,
    "start-up": start_up.measure,
    "memory": memory.measure,
    "simulator": simulator.measure,
    "profiles": profiles.measure,
    "checks": checks.measure,
    "seeds": seeds.measure,
    "tools": tools.measure,
    "sweep": sweep.measure,
    "switching": switching.measure,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"what to measure (default: {', '.join(_GROUPS)})")
    parser.add_argument("--quick", action="store_true", help="small sizes and few applications")
    parser.add_argument(
        "--only",
        action="append",
        metavar="GLOB",
        help="cases such as 'kernels/hash' or 'suites' of `simulator`, '*/maps' of `checks` and `seeds`, or "
        "'diff-*/calls' of `tools`; may be repeated",
    )
    parser.add_argument("--repeats", type=positive, help="runs behind each median (default: 5, or 3 with --quick)")
    parser.add_argument(
        "--driver",
        type=Driver.find,
        action="append",
        help=f"{DRIVER_HELP}; if repeated, the first is recorded, and replay is compared with all",
    )
    parser.add_argument(
        "--conda",
        type=Path,
        action="append",
        default=[],
        metavar="PREFIX",
        help="compare the simulator with this environment's drivers, as well as the system's; may be repeated",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the kernels' times there")
    add_tool_options(parser)
    options = parser.parse_args()
    if unknown := [group for group in options.groups if group not in _GROUPS]:
        parser.error(f"no such group: {', '.join(unknown)}")
    return options


def print_table(bench: Bench, rows: list[Row]) -> None:
    print(f"With {bench.driver.name}, on {os.cpu_count()} cores. Times are medians of {bench.repeats} or more runs.\n")
    verdicts = {True: "yes", False: "NO", None: ""}
    cells = [[row.what, row.target, row.measured, verdicts[row.met], row.detail] for row in rows]
    print(markdown_table(["What", "Target", "Measured", "Met", "Detail"], cells))


def main() -> int:
    options = parse_options()
    groups = options.groups or list(_GROUPS)
    simulates = not {"simulator", "profiles", "checks", "seeds", "tools", "sweep"}.isdisjoint(groups)
    targets = ["clmimic", "bench-workload", "bench-timing-layer", *(["clmimic-sim"] if simulates else [])]
    targets += ["bench-switch-profiles"] if "switching" in groups else []
    bench = Bench(
        tools=prepare_tools(options, *targets),
        drivers=options.driver or [Driver.find("pocl")],
        peers=installed_drivers(options.conda),
        repeats=options.repeats or (3 if options.quick else 5),
        quick=options.quick,
        only=options.only or ["*"],
        plot=options.plot,
    )
    rows = []
    status = 0
    for group in groups:
        try:
            for row in _GROUPS[group](bench):
                print(f"{row.what}: {row.measured}", file=sys.stderr)
                rows.append(row)
        except RunError as error:
            print(f"bench/run: {group} stopped: {error}", file=sys.stderr)
            status = 1
    print_table(bench, rows)
    return status


if __name__ == "__main__":
    sys.exit(main())
