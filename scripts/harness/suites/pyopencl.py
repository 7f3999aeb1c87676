"""PyOpenCL, which adds a random constant to each source on a cold cache, and loads binaries on a warm one."""

from dataclasses import replace

from harness.case import Case, Suite, mistake, python_case

_TOPICS = ("arrays", "elementwise", "reduction", "scan", "random", "images", "svm", "events")


_FINDINGS = [
    mistake(
        "races",
        "scan",
        "psc_interval_results",
        "One work-item reads what another wrote to global memory, after a barrier for local memory.",
    ),
]


def _cases() -> list[Case]:
    return [replace(python_case(topic, "use_pyopencl.py", topic), caches_binaries=True) for topic in _TOPICS]


SUITE = Suite("pyopencl", _cases, findings=_FINDINGS)
