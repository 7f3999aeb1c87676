"""The command-line options that the conformance run and the benchmarks share."""

import argparse
import subprocess
import sys
from pathlib import Path

from harness.process import Limits
from harness.workspace import Tools

_ROOT = Path(__file__).resolve().parents[2]

DRIVER_HELP = "an installed driver's name, or the path of an .icd file or a library (default: pocl)"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_tool_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preload", metavar="LIB[:LIB]", help="LD_PRELOAD for a driver that needs newer libraries")
    parser.add_argument("--build", type=Path, metavar="DIR", help="use this finished build, and build nothing")
    parser.add_argument("--time-limit", type=positive, default=600, metavar="SECONDS", help="a run (default: 600)")
    parser.add_argument("--memory-limit", type=positive, default=8, metavar="GIB", help="a process (default: 8)")


def prepare_tools(options: argparse.Namespace, *targets: str) -> Tools:
    """Builds the targets, unless a finished build was named."""
    if options.build is None:
        configure = ["cmake", "--preset", "default", "--log-level=WARNING"]
        build = ["cmake", "--build", "--preset", "default", "--target", *targets]
        for command in (configure, build):
            if subprocess.run(command, cwd=_ROOT, stdout=sys.stderr, check=False).returncode != 0:
                sys.exit("the build failed")
    directory = (options.build or _ROOT / "build").resolve()
    tools = Tools(directory, Limits(options.time_limit, options.memory_limit), options.preload)
    if not Path(tools.launcher).is_file():
        sys.exit(f"{tools.launcher} does not exist")
    return tools
