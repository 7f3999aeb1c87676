"""PyOpenCL, which adds a random constant to each source on a cold cache, and loads binaries on a warm one."""

from harness.case import Case, Suite, python_program

_TOPICS = ("arrays", "elementwise", "reduction", "scan", "random", "images", "svm", "events")


def _cases() -> list[Case]:
    return [Case(topic, python_program("use_pyopencl.py", topic), caches_binaries=True) for topic in _TOPICS]


SUITE = Suite("pyopencl", _cases)
