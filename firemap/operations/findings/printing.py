"""What `firemap replay` prints."""

import textwrap
from collections.abc import Iterator

import pandas as pd

from firemap.names import REGION
from firemap.operations.findings import alarms, ranges, wording
from firemap.store.results import Results
from firemap.ui import text

LINE_WIDTH = 100


def describe_replay(results: Results) -> Iterator[str]:
    yield textwrap.fill(wording.what_was_issued(results), LINE_WIDTH)
    for subject, words in wording.findings(results):
        yield "\n" + textwrap.fill(f"{subject}: {words}", LINE_WIDTH)
    table = _by_lead(results)
    if len(table):
        yield "\nThe whole region, by days ahead:\n" + table.reset_index().to_string(index=False)
    for rule in wording.rules_in_words(results):
        yield "\n" + textwrap.fill(rule, LINE_WIDTH)


def _by_lead(results: Results) -> pd.DataFrame:
    totals = ranges.by_lead(results)
    totals = totals[totals["zone"] == REGION].set_index("lead")
    table = pd.DataFrame(
        {
            "in range": totals["in_range"].map(text.whole_percent),
            "score": totals["interval_score"].map(text.fixed(1)),
            "climatology's": totals["climatology_interval_score"].map(text.fixed(1)),
            "expected": totals["predicted"].map(text.count),
            "came": totals["observed"].map(text.count),
        }
    )
    counts = alarms.by_lead(results).set_index("lead")
    busy = counts[(counts["event"] == alarms.BUSY_DAY) & (counts["zone"] == REGION)]
    return table.join(
        busy[["events", "called", "false_alarms"]].set_axis(["busy days", "called", "false alarms"], axis=1)
    )
