"""ViennaCL, which builds programs of hundreds of kernels to launch one."""

from harness.case import Suite, cpp_case, mistake

_TOPICS = ("vectors", "dense", "sparse")

_FINDINGS = [
    mistake("races", "*", "kernel 'norm'", "Every work-item reads the sum with no barrier after the last step."),
]


SUITE = Suite(
    "viennacl", lambda: [cpp_case("use_viennacl.cpp", topic) for topic in _TOPICS], findings=_FINDINGS, replays=False
)
