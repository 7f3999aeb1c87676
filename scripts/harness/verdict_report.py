"""Prints how the simulator and its peers fared."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from harness.case import KnownFinding, Suite
from harness.table import markdown_table
from harness.verdicts import Judgement


def _print_failure(judgement: Judgement, suite: Suite, judgements: Sequence[Judgement]) -> bool:
    """Returns whether its cause is known."""
    known = [cause for cause in suite.defects if cause.explains(judgement.case, _evidence(judgement))]
    print(f"{'known' if known else 'UNEXPLAINED'}: {judgement.headline}")
    lines = [known[0].reason] if known else [_evidence(judgement)]
    print(textwrap.indent("\n".join([*lines, *_passed_elsewhere(judgement, judgements)]), "    "), end="\n\n")
    return bool(known)


def _print_findings(judgement: Judgement, suite: Suite) -> bool:
    """Those with a known cause get their headings under it. Returns whether all have one."""
    texts: dict[KnownFinding | None, list[str]] = {}
    for finding in judgement.findings:
        known = next((each for each in suite.findings if each.explains(judgement.case, finding)), None)
        texts.setdefault(known, []).append(finding.message.splitlines()[0] if known else finding.message)
    for known, each in texts.items():
        kind = "UNEXPLAINED" if known is None else "on purpose" if known.on_purpose else "real mistake"
        print(f"{kind}: findings in {judgement.suite}/{judgement.case}" + (f". {known.cause.reason}" if known else ""))
        print(textwrap.indent("\n".join(each), "    "), end="\n\n")
    return None not in texts


def print_verdicts(judgements: Sequence[Judgement], suites: Sequence[Suite]) -> bool:
    """Explains the first driver's failures and findings, and returns whether any has no known cause."""
    by_name = {suite.name: suite for suite in suites}
    has_failed = False
    for judgement in judgements:
        if judgement.driver != judgements[0].driver:
            continue
        if judgement.has_failed:
            has_failed |= not _print_failure(judgement, by_name[judgement.suite], judgements)
        has_failed |= not _print_findings(judgement, by_name[judgement.suite])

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
        if (other.suite, other.case) == (failed.suite, failed.case) and other is not failed:
            whole = "fail" if other.has_failed else "pass"
            verdicts = Counter(other.tests.get(name, "fail" if name else whole) for name in _failed_tests(failed))
            lines.append(
                f"on {other.driver}: " + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
            )
    return lines


def _totals(judgements: Sequence[Judgement]) -> list[str]:
    verdicts = Counter(verdict for judgement in judgements for verdict in judgement.tests.values())
    launches = sum(judgement.launches for judgement in judgements)
    findings = sum(bool(judgement.findings) for judgement in judgements)
    counts = [verdicts.total(), verdicts["pass"], verdicts["skip"], verdicts["fail"], findings, launches]
    return [*(f"{count:,}" for count in counts), f"{sum(judgement.seconds for judgement in judgements):,.1f}"]
