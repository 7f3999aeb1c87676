"""pyFAI's azimuthal integration: sparse products, and float sums made of 64-bit compare-and-swap loops."""

from harness.case import Case, Suite, python_program

_ALGORITHMS = ("csr", "lut", "histogram")


def _cases() -> list[Case]:
    return [Case(algorithm, python_program("use_pyfai.py", algorithm), probes=True) for algorithm in _ALGORITHMS]


SUITE = Suite("pyfai", _cases, replays=False)
