"""silx's image processing: sorting in local memory, compensated sums, scans and filtered images."""

from harness.case import Case, Suite, mistake, python_case

_TOPICS = ("median", "statistics", "convolution", "codec", "tomography")

_FINDINGS = [
    mistake(
        "bounds",
        "tomography",
        r"out-of-bounds read in kernel 'forward_kernel'",
        "The projector rounds its range up to 16 angles, and reads their tables without a check.",
    ),
    mistake(
        "unordered",
        "tomography",
        r"kernel 'cpy2d' writes .* kernel 'fill' writes",
        "The filter clears its padded sinogram on the FFT's queue, and copies into it on its own.",
    ),
    mistake("races", "median", "kernel 'medfilt2d'", "It reuses the sort's local memory with no barrier between."),
    mistake("races", "codec", "kernel 'scan_lev1'", "PyOpenCL's scan has a barrier for local memory only."),
]


def _cases() -> list[Case]:
    return [python_case(topic, "use_silx.py", topic) for topic in _TOPICS]


SUITE = Suite("silx", _cases, findings=_FINDINGS, replays=False)
