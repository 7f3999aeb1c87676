"""clpeak's measurements. Those timed by events must replay to the last digit."""

from dataclasses import replace

from harness.case import Case, Suite

_FIGURE = r"(?<=: )(\d+\.\d+|inf)"


def _cases() -> list[Case]:
    by_events = ["clpeak", "--use-event-timer"]
    cases = [
        Case("kernel-latency", [*by_events, "--kernel-latency"]),
        Case("global-bandwidth", [*by_events, "--global-bandwidth"]),
        Case("compute-sp", [*by_events, "--compute-sp"], slow=True),
        Case("compute-dp", [*by_events, "--compute-dp"], slow=True),
        Case("compute-integer", ["clpeak", "--compute-integer"], wall_clock=_FIGURE, slow=True),
        Case("transfer-bandwidth", ["clpeak", "--transfer-bandwidth"], wall_clock=_FIGURE, launches_if=None),
    ]
    # It checks no results, and goes on after an error.
    return [replace(case, expected_output=_FIGURE, wrong_output=r"\(-\d+\)|Tests skipped") for case in cases]


SUITE = Suite("clpeak", _cases)
