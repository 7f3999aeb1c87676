"""pyFAI's azimuthal integration: sparse products, and float sums made of 64-bit compare-and-swap loops."""

from dataclasses import replace

from harness.case import Case, Suite, mistake, python_case

_ALGORITHMS = ("csr", "lut", "histogram")


_FINDINGS = [
    mistake(
        "portability",
        "histogram",
        "atomic_ function on 64 bits",
        "It calls atomic_cmpxchg for atom_cmpxchg, and falls back to 32 bits where that fails.",
    ),
    mistake(
        "races", "histogram", "kernel 'histogram_1d_preproc'", "Its compare-and-swap loop starts with a plain read."
    ),
    mistake(
        "uninitialised",
        "*",
        "kernel '(corrections4|(csr|lut)_integrate4)'",
        "Given no variances, it still reads their buffer, and drops a pixel where that holds a NaN.",
    ),
]


def _cases() -> list[Case]:
    return [replace(python_case(algorithm, "use_pyfai.py", algorithm), probes=True) for algorithm in _ALGORITHMS]


SUITE = Suite("pyfai", _cases, findings=_FINDINGS, replays=False)
