"""darktable, which builds dozens of programs at its start, and keeps every stage of a picture in an image."""

from harness.case import Case, Suite, python_case

_EDITS = ("colour", "sharpen", "contrast", "denoise")


def _cases() -> list[Case]:
    return [python_case(edits, "use_darktable.py", edits) for edits in _EDITS]


SUITE = Suite("darktable", _cases, replays=False)
