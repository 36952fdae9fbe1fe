"""The account of every input row: read = used + dropped, by reason."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.inputs.files import short_name

EXAMPLES = 3


@dataclass
class Audit:
    lines: list[tuple[str, str, str, int, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    def note(self, note: str) -> None:
        """Once, however many files it is true of."""
        if note not in self.notes:
            self.notes.append(note)

    def caution(self, note: str) -> None:
        """A note that must also stand beside the maps."""
        self.notes.append(note)
        self.cautions.append(note)

    def add(self, source: str, outcome: str, reason: str, rows: int, examples: str = "") -> None:
        self.lines.append((source, outcome, reason, rows, examples))

    def add_up(self, source: str) -> None:
        """Join the lines of a source that was read in several parts."""
        joined: dict[tuple[str, str], tuple[int, str]] = {}
        for _, outcome, reason, rows, examples in (line for line in self.lines if line[0] == source):
            earlier_rows, earlier_examples = joined.get((outcome, reason), (0, ""))
            joined[outcome, reason] = earlier_rows + rows, earlier_examples or examples
        self.lines = [line for line in self.lines if line[0] != source]
        for outcome, reason in sorted(joined, key=lambda line: line[0] == "used"):
            self.add(source, outcome, reason, *joined[outcome, reason])

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.lines, columns=["input", "outcome", "reason", "rows", "examples"])


class Ledger:
    """Tracks which rows of one table are still in use. A row is dropped once, for the first reason."""

    def __init__(self, audit: Audit, source: str, shown: pd.DataFrame) -> None:
        """`shown` holds the columns to quote in examples, indexed by file and row number."""
        self.audit, self.source, self.shown = audit, source, shown
        self.kept = np.ones(len(shown), bool)
        self.faults: dict[str, int] = {}  # the rows dropped for being unusable, and not merely unwanted
        self.is_faulty = np.zeros(len(shown), bool)
        self.padding = 0  # those that are no records at all
        audit.add(source, "read", "", len(shown))

    def drop(self, rows: np.ndarray | pd.Series, reason: str, faulty: bool = False) -> int:
        dropped = self.note(rows, reason, outcome="dropped")
        if faulty:
            self.faults[reason] = dropped
            self.is_faulty |= np.asarray(rows) & self.kept
        self.kept &= ~np.asarray(rows)
        return dropped

    def note(self, rows: np.ndarray | pd.Series, reason: str, outcome: str = "value set aside") -> int:
        """Record something about rows that are still in use, and return their number."""
        rows = np.asarray(rows) & self.kept
        if count := int(np.count_nonzero(rows)):
            self.audit.add(self.source, outcome, reason, count, self.examples(rows))
        return count

    def examples(self, rows: np.ndarray) -> str:
        first = self.shown.iloc[np.flatnonzero(rows)[:EXAMPLES]]
        return "; ".join(
            f"{short_name(file)} row {number}: "
            + ", ".join("(blank)" if pd.isna(v) or v == "" else str(v)[:40] for v in values)
            for (file, number), *values in first.itertuples(name=None)
        )

    def close(self) -> None:
        self.audit.add(self.source, "used", "", int(self.kept.sum()))
