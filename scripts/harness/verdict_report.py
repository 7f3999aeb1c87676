"""Prints how the simulator and its peers fared."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from harness.case import Suite
from harness.table import markdown_table
from harness.verdicts import Judgement


def print_verdicts(judgements: Sequence[Judgement], suites: Sequence[Suite]) -> bool:
    """Explains the first driver's failures and findings, and returns whether any has no known cause."""
    subject = judgements[0].driver
    defects = {suite.name: suite.defects for suite in suites}
    has_failed = False
    for judgement in judgements:
        if judgement.driver != subject or not judgement.explanation:
            continue
        known = [cause for cause in defects[judgement.suite] if cause.explains(judgement.case, _evidence(judgement))]
        has_failed |= not known
        print(f"{'known' if known else 'UNEXPLAINED'}: {judgement.headline}")
        lines = [known[0].reason] if known else [_evidence(judgement)]
        print(textwrap.indent("\n".join([*lines, *_passed_elsewhere(judgement, judgements)]), "    "), end="\n\n")

    groups = dict.fromkeys((judgement.suite, judgement.driver) for judgement in judgements)
    rows = [[*group, *_totals([each for each in judgements if (each.suite, each.driver) == group])] for group in groups]
    print(
        markdown_table(
            ["Suite", "Driver", "Tests", "Pass", "Skip", "Fail", "With findings", "Launches", "Seconds"], rows
        )
    )
    return has_failed


def _failed_tests(judgement: Judgement) -> list[str]:
    return [name for name, verdict in judgement.tests.items() if verdict == "fail"]


def _evidence(judgement: Judgement) -> str:
    return "\n".join([*(f"failed: {name}" for name in _failed_tests(judgement) if name), judgement.explanation])


def _passed_elsewhere(failed: Judgement, judgements: Sequence[Judgement]) -> list[str]:
    lines = []
    for other in judgements:
        if (other.suite, other.case) == (failed.suite, failed.case) and other is not failed and failed.has_failed:
            whole = "fail" if other.has_failed else "pass"
            verdicts = Counter(other.tests.get(name, "fail" if name else whole) for name in _failed_tests(failed))
            lines.append(
                f"on {other.driver}: " + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
            )
    return lines


def _totals(judgements: Sequence[Judgement]) -> list[str]:
    verdicts = Counter(verdict for judgement in judgements for verdict in judgement.tests.values())
    launches = sum(judgement.launches for judgement in judgements)
    findings = sum(judgement.has_finding for judgement in judgements)
    counts = [verdicts.total(), verdicts["pass"], verdicts["skip"], verdicts["fail"], findings, launches]
    return [*(f"{count:,}" for count in counts), f"{sum(judgement.seconds for judgement in judgements):,.1f}"]
