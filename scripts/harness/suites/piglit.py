"""Every OpenCL test in piglit: the API's error cases, the compiler and the built-in functions."""

import ast
import gzip
import re
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

from harness.case import Case, KnownCause, KnownFinding, Suite, Tests, mistake, on_purpose

_ROOT = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "piglit"
_TESTER = "cl-program-tester"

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

_TWO_LONGS = KnownCause(
    "program@execute@atomic_int64_cmpxchg-local",
    r"past the end of 'mem' \(8 bytes\)",
    "It keeps two longs in 8 bytes of local memory.",
)

_DEFECTS = [
    KnownCause(
        "api@clcreateprogramwithbinary",
        "CL_INVALID_PROGRAM_EXECUTABLE",
        "It makes a kernel from a program that it has not built.",
    ),
    KnownCause(
        "api@clgetcommandqueueinfo",
        "Get size of CL_QUEUE_SIZE",
        "It asks a host queue for CL_QUEUE_SIZE, which is an error.",
    ),
    KnownCause("api@clgetdeviceinfo", "status 1$", "It wants the device's version to be OpenCL 1.1."),
    KnownCause(
        "api@clgetextensionfunctionaddressforplatform",
        "return NULL if platform is not a valid platform",
        "The loader puts the default platform in place of the null one.",
    ),
    KnownCause(
        "unlisted@cl-custom-use-sub-buffer-in-kernel",
        r"clCreateSubBuffer\(\) failed",
        "Its sub-buffer's origin is not aligned.",
    ),
    _TWO_LONGS,
]

_FINDINGS = [
    mistake(
        "bounds",
        "program@execute@vload@*",
        r"read in kernel 'vload(_half)?3_(local|private)_offset'",
        "It copies eight elements out of a buffer of seven.",
    ),
    mistake("bounds", "program@execute@bswap", "", "One kernel has more work-items than its buffers have elements."),
    mistake(
        "bounds",
        "program@execute@clz-optimizations",
        "",
        "Two kernels have more work-items than their buffers have elements.",
    ),
    mistake("bounds", "program@execute@pyrit-wpa-psk", "", "Its output buffer is smaller than the structure in it."),
    mistake(
        "bounds",
        "program@execute@constant-load",
        "wrote 8 bytes, with only 4",
        "It stores an int2 in a buffer of one int.",
    ),
    KnownFinding("bounds", _TWO_LONGS),
    mistake("access", "program@bitcoin*", "SETFOUND", "It counts its results in a buffer that is CL_MEM_WRITE_ONLY."),
    mistake(
        "portability",
        "api@clgetmemobjectinfo",
        "misaligned sub-buffer",
        "Its sub-buffer starts at byte 256, whatever the device needs.",
    ),
    mistake(
        "races", "program@execute@atomic_*-local", "of 'out'.* wrote here too", "Every work-item stores the result."
    ),
    mistake("races", "custom@flush after enqueue kernel", "wrote here too", "Every work-item copies the whole buffer."),
    on_purpose(
        "uninitialised", "api@*", "^read of uninitialised memory", "It reads a new buffer only to try the call."
    ),
    on_purpose("portability", "api@*", "", "It makes invalid calls to see their errors."),
    on_purpose(
        "failed-call",
        "api@clgetkernelworkgroupinfo",
        "CL_KERNEL_GLOBAL_WORK_SIZE",
        "It asks for a size and then for the value, and expects both to fail.",
    ),
]


def _command(test: ElementTree.Element) -> list[str]:
    options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in test}
    return options.get("command") or [_TESTER, str(_ROOT / options["filename"])]


def _case(name: str, command: list[str]) -> Case:
    program, *arguments = command
    return Case(
        name,
        [str(_ROOT / "bin" / program), *arguments],
        environment={"PIGLIT_SOURCE_DIR": str(_ROOT)},
        files=_FILES.get(name, {}),
        may_fail=True,
        # A test skips itself on a device that lacks its extension.
        launches_if=r'"result": "pass"' if name.startswith("program@execute@") else None,
    )


_DIFFERENCES = [
    KnownCause(
        "api@clcreatecommandqueue",
        "never returned in the recording either",
        "PoCL ends the process when it is asked for a queue on the device, and the simulator imitates that.",
    ),
]


def _cases() -> list[Case]:
    with gzip.open(_ROOT / "tests" / "cl.xml.gz") as profile:
        commands = {test.attrib["name"]: _command(test) for test in ElementTree.parse(profile).getroot()}
    # The package has a few that the `cl` profile leaves out.
    listed = {word for command in commands.values() for word in command}
    files = (_ROOT / "tests" / "cl" / "program").rglob("*.cl")
    commands |= {f"unlisted@{path.name}": [_TESTER, str(path)] for path in sorted(files) if str(path) not in listed}
    programs = sorted({path.name for path in (_ROOT / "bin").glob("cl-*")} - listed)
    commands |= {f"unlisted@{program}": [program] for program in programs}
    return [_case(name, command) for name, command in commands.items()]


def _tests(output: str) -> Tests:
    """The last result is the whole test's."""
    results = re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE)
    if not results:
        return {}
    return {"": "pass" if results[-1] == "pass" else "skip" if results[-1] == "skip" else "fail"}


SUITE = Suite("piglit", _cases, _KNOWN_CAUSES, _DEFECTS, _FINDINGS, tests=_tests, differences=_DIFFERENCES)
