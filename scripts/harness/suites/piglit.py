"""Every test in piglit's `cl` profile: the API's error cases, the compiler and the built-in functions."""

import ast
import gzip
import re
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

from harness.case import Case, KnownCause, Suite, Tests

_ROOT = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "piglit"

# Debian's package lacks the header that this test includes.
_FILES = {"program@build@include-directories": {"include_test.h": "#define BUILD_OPT 1\n"}}

_KNOWN_CAUSES = [
    KnownCause(
        "api@clgetdeviceinfo",
        r"the output differs\n@@.*(\n[-+]CL_DEVICE_PLATFORM: 0x\w+){2}$",
        "It prints the address of the platform's handle, which also differs between two runs on the bare driver.",
    ),
    KnownCause(
        "api@clenqueuereadbuffer and clenqueuewritebuffer",
        r"diverged at clEnqueueReadBuffer(.|\n)*the memory that it reads: byte",
        "It uploads an uninitialised array from its stack and reads it back, so its input differs on every run.",
    ),
]


def _case(test: ElementTree.Element) -> Case:
    name = test.attrib["name"]
    options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in test}
    program, *arguments = options.get("command") or ["cl-program-tester", str(_ROOT / options["filename"])]
    return Case(
        name,
        [str(_ROOT / "bin" / program), *arguments],
        environment={"PIGLIT_SOURCE_DIR": str(_ROOT)},
        files=_FILES.get(name, {}),
        may_fail=True,
        # A test skips itself on a device that lacks its extension.
        launches_if=r'"result": "pass"' if name.startswith("program@execute@") else None,
    )


def _cases() -> list[Case]:
    with gzip.open(_ROOT / "tests" / "cl.xml.gz") as profile:
        return [_case(test) for test in ElementTree.parse(profile).getroot()]


def _tests(output: str) -> Tests:
    """The last result is the whole test's."""
    results = re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE)
    if not results:
        return {}
    return {"": "pass" if results[-1] == "pass" else "skip" if results[-1] == "skip" else "fail"}


SUITE = Suite("piglit", _cases, _KNOWN_CAUSES, tests=_tests)
