"""clFFT, which generates a long, unrolled kernel for each transform."""

from harness.case import Case, Suite, python_program

_TOPICS = ("lengths", "dimensions", "doubles")

SUITE = Suite("clfft", lambda: [Case(topic, python_program("use_clfft.py", topic)) for topic in _TOPICS], replays=False)
