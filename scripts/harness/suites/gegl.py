"""GEGL's operations, on tiles, with colour conversions on the device."""

from harness.case import Case, Suite, python_case

_OPERATIONS = (
    "brightness-contrast contrast=1.3 brightness=0.1",
    "box-blur radius=4",
    "bilateral-filter blur-radius=3.0",
    "gaussian-blur",
    "motion-blur-linear length=9.0 angle=30.0",
    "pixelize",
)


def _cases() -> list[Case]:
    return [python_case(words[0], "use_gegl.py", *words) for words in map(str.split, _OPERATIONS)]


SUITE = Suite("gegl", _cases, replays=False)
