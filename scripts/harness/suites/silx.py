"""silx's image processing: sorting in local memory, compensated sums, scans and filtered images."""

from harness.case import Case, Suite, python_program

_TOPICS = ("median", "statistics", "convolution", "codec", "tomography")

SUITE = Suite("silx", lambda: [Case(topic, python_program("use_silx.py", topic)) for topic in _TOPICS], replays=False)
