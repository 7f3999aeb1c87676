"""clFFT, which generates a long, unrolled kernel for each transform."""

from harness.case import Suite, python_case

_TOPICS = ("lengths", "dimensions", "doubles")

SUITE = Suite("clfft", lambda: [python_case(topic, "use_clfft.py", topic) for topic in _TOPICS], replays=False)
