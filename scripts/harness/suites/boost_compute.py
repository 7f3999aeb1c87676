"""Boost.Compute's algorithms, which pick their kernels by the device's type and vendor."""

from harness.case import Suite, cpp_case

_TOPICS = ("reduce", "scan", "sort", "filter")

SUITE = Suite("boost-compute", lambda: [cpp_case("use_boost_compute.cpp", topic) for topic in _TOPICS], replays=False)
