"""ViennaCL, which builds programs of hundreds of kernels to launch one."""

from harness.case import Suite, cpp_case

_TOPICS = ("vectors", "dense", "sparse")

SUITE = Suite("viennacl", lambda: [cpp_case("use_viennacl.cpp", topic) for topic in _TOPICS], replays=False)
