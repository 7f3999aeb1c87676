"""OpenCV's UMat: host pointers, maps, rectangular copies, and releases from event callbacks.

Intel's CPU runtime does not start once OpenCV has loaded Debian's older TBB, so add its own libtbb.so.12 to --preload.
"""

from harness.case import Case, KnownCause, Suite, python_program

_TOPICS = ("arithmetic", "filters", "geometry", "regions", "statistics", "features")

# Left alone, OpenCV takes only a GPU.
_ENVIRONMENT = {"OPENCV_OPENCL_DEVICE": ":GPU|CPU:"}

_KNOWN_CAUSES = [
    KnownCause(
        "features",
        r"the contents of argument \d+ .* it is the result of other commands",
        "On Intel's devices OpenCV pools buffers and returns them from callbacks, so timing picks a kernel's buffer.",
    ),
]


def _cases() -> list[Case]:
    return [
        Case(topic, python_program("use_opencv.py", topic), _ENVIRONMENT, caches_binaries=True) for topic in _TOPICS
    ]


SUITE = Suite("opencv", _cases, _KNOWN_CAUSES)
