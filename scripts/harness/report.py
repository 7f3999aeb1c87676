"""Prints what a conformance run found."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from harness.table import markdown_table


@dataclass(frozen=True)
class Outcome:
    suite: str
    case: str
    verdict: Literal["replayed", "matched", "known", "FAILED"]
    seconds: float
    launches: int = 0
    explanation: str = ""

    @property
    def headline(self) -> str:
        return f"{self.verdict} {self.suite}/{self.case}"


def print_report(outcomes: Sequence[Outcome], success: Literal["replayed", "matched"]) -> None:
    for outcome in outcomes:
        if outcome.verdict != success:
            print(f"{outcome.verdict}: {outcome.suite}/{outcome.case}")
            print(textwrap.indent(outcome.explanation, "    "), end="\n\n")

    suites = dict.fromkeys(outcome.suite for outcome in outcomes)
    rows = [_totals(suite, success, [outcome for outcome in outcomes if outcome.suite == suite]) for suite in suites]
    print(markdown_table(["Suite", "Cases", success.title(), "Known cause", "Failed", "Launches", "Seconds"], rows))


def _totals(suite: str, success: Literal["replayed", "matched"], outcomes: Sequence[Outcome]) -> list[str]:
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    launches = sum(outcome.launches for outcome in outcomes)
    seconds = round(sum(outcome.seconds for outcome in outcomes))
    totals = [len(outcomes), verdicts[success], verdicts["known"], verdicts["FAILED"], launches, seconds]
    return [suite, *(f"{total:,}" for total in totals)]
