"""OpenCV's UMat: host pointers, maps, rectangular copies, and releases from event callbacks.

Intel's CPU runtime does not start once OpenCV has loaded Debian's older TBB, so add its own libtbb.so.12 to --preload.
"""

from dataclasses import replace

from harness.case import Case, KnownCause, Suite, mistake, python_case

_TOPICS = ("arithmetic", "filters", "geometry", "regions", "statistics", "features")
_SLOW_TOPICS = ("products", "network")

# Left alone, OpenCV takes only a GPU, and for a network only Intel's.
_ENVIRONMENT = {"OPENCV_OPENCL_DEVICE": ":GPU|CPU:", "OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES": "1"}

_KNOWN_CAUSES = [
    KnownCause(
        "features",
        r"the contents of argument \d+ .* it is the result of other commands",
        "On Intel's devices OpenCV pools buffers and returns them from callbacks, so timing picks a kernel's buffer.",
    ),
]

_DIFFERENCES = [
    KnownCause(
        "filters",
        r"kernel 'bilateral'.*\n.*\n.* by at most 1$",
        "The bilateral filter rounds sums of floats to bytes, so their last bits can move a pixel by one.",
    ),
    KnownCause(
        "features",
        r"^rerun: [^\n]*\n  last written by launch 1 of kernel 'getEdges'",
        "Canny leaves the last column of a tile unset, and that decides the edges in the image's last column.",
    ),
]

_FINDINGS = [
    mistake("races", "filters", "kernel 'medianFilter5'", "Spare work-items all store the last pixel of the tile."),
    mistake(
        "races",
        "features",
        "kernel 'stage(1_with_sobel|2_hysteresis)'",
        "Canny stores the corners of a tile twice, and groups follow edges into one another.",
    ),
    mistake(
        "uninitialised",
        "features",
        "kernel '(stage2_hysteresis|getEdges)'",
        "Canny leaves the last column of a tile unset if the image ends with that tile.",
    ),
    mistake(
        "uninitialised",
        "*",
        "^read of uninitialised memory",
        "It downloads a new UMat that it is about to overwrite on the host.",
    ),
]


def _cases() -> list[Case]:
    """For a network, it first tries an option that only some compilers take."""
    return [
        replace(
            python_case(topic, "use_opencv.py", topic),
            environment=_ENVIRONMENT,
            caches_binaries=True,
            slow=topic in _SLOW_TOPICS,
            probes=topic == "network",
        )
        for topic in _TOPICS + _SLOW_TOPICS
    ]


SUITE = Suite("opencv", _cases, _KNOWN_CAUSES, findings=_FINDINGS, differences=_DIFFERENCES)
