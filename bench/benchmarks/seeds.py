"""What a seed costs in time, on the cases of the checks' benchmark."""

import statistics
from collections.abc import Iterator

from benchmarks.checks import Run, arguments_of, chosen_cases, duration
from benchmarks.measure import Bench, Row, succeeded


def measure(bench: Bench) -> Iterator[Row]:
    costs: dict[str, list[float]] = {}
    for name in chosen_cases(bench):
        plain, seeded = _times(bench, name)
        cost = statistics.median(seeded) / plain
        costs.setdefault(name.split("/")[0], []).append(cost)
        detail = f"no seed {duration(plain)}; seeds {duration(min(seeded))} to {duration(max(seeded))}"
        yield Row(f"Under a seed: {name}", "", f"{cost:.2f} times none", None, detail)
    for kind, ratios in costs.items():
        mean = f"{statistics.geometric_mean(ratios):.2f} times none"
        yield Row(f"Under a seed: {kind}/*", "", mean, None, f"geometric mean of {len(ratios)} ratios")


def _times(bench: Bench, name: str) -> tuple[float, list[float]]:
    """The median with no seed, and the time under each of several seeds. The two take turns."""
    arguments = arguments_of(bench, name)
    with bench.workspace(bench.workload(*arguments)) as workspace:

        def seconds(seed: str) -> float:
            workspace.environment = {"CLMIMIC_SEED": seed}
            return Run.parse(arguments[0], succeeded(workspace.simulate()).stdout).seconds

        pairs = [(seconds(""), seconds(str(seed))) for seed in range(1, bench.repeats + 1)]
    return statistics.median(plain for plain, _ in pairs), [seeded for _, seeded in pairs]
