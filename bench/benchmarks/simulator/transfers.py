"""A small launch with its read, and large copies."""

from collections.abc import Iterator

from benchmarks.measure import Bench, Row
from benchmarks.simulator.peers import SIMULATOR, at_most, compare, compilers, listed, ratio_to_best

_SECONDS, _CHECKSUM = 1, 2
_CALLS_IN_A_ROUND_TRIP = 3


def measure(bench: Bench) -> Iterator[Row]:
    trips = 2000 if bench.quick else 10_000
    case = bench.workload("calls", "round-trips", _CALLS_IN_A_ROUND_TRIP * trips)
    times = compare(bench, bench.peers, case, checksum_column=_CHECKSUM).printed(_SECONDS)
    ratio = ratio_to_best(times)
    what = "Set an argument, launch 64 work-items, read back"
    yield Row(what, "0.25 of the best", f"{ratio:.2f}", at_most(ratio, 0.25), listed(times, 1e6 / trips, "µs"))

    alone = compare(bench, [], bench.on_one_core(case), checksum_column=_CHECKSUM).printed(_SECONDS)[SIMULATOR]
    slowdown = times[SIMULATOR] / alone
    yield Row("The same on all cores, against one", "no slower", f"{slowdown:.2f}", None, "in times the time on one")

    rounds = 40
    times = compare(
        bench, compilers(bench), bench.workload("large", "blocking-transfers", rounds), checksum_column=_CHECKSUM
    ).printed(_SECONDS)
    plain = compare(bench, [], bench.workload("large", "memcpy", rounds), checksum_column=_CHECKSUM)
    times["memcpy"] = plain.printed(_SECONDS)[SIMULATOR]
    ratio = ratio_to_best(times, "memcpy")
    yield Row("Write and read 16 MiB", "1.1 of memcpy", f"{ratio:.2f}", ratio <= 1.1, listed(times, 1e3 / rounds))
