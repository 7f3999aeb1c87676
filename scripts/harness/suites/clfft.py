"""clFFT, which generates a long, unrolled kernel for each transform."""

from harness.case import Suite, mistake, python_case

_TOPICS = ("lengths", "dimensions", "doubles")

_FINDINGS = [
    mistake(
        "races",
        "*",
        r"wrote .* of 'gb', which .* read",
        "In place, it overwrites what others have read, after a barrier for local memory only.",
    )
]

SUITE = Suite(
    "clfft", lambda: [python_case(topic, "use_clfft.py", topic) for topic in _TOPICS], findings=_FINDINGS, replays=False
)
