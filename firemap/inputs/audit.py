"""The account of every input row: read = used + dropped, by reason."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.inputs.files import short_name

EXAMPLES = 3
LONGEST_QUOTE = 40  # letters


class AuditLine(NamedTuple):
    input: str
    outcome: str  # "read", "dropped", "value set aside", "kept" or "used"
    reason: str
    rows: int
    examples: str


@dataclass
class Audit:
    lines: list[AuditLine] = field(default_factory=list)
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
        self.lines.append(AuditLine(source, outcome, reason, rows, examples))

    def add_up(self, source: str) -> None:
        """Join the lines of a source that was read in several parts."""
        totals: dict[tuple[str, str], AuditLine] = {}  # by outcome and reason
        for line in self.lines:
            if line.input != source:
                continue
            earlier = totals.get((line.outcome, line.reason))
            if earlier:
                line = line._replace(rows=earlier.rows + line.rows, examples=earlier.examples or line.examples)
            totals[line.outcome, line.reason] = line
        self.lines = [line for line in self.lines if line.input != source]
        self.lines += sorted(totals.values(), key=lambda line: line.outcome == "used")

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.lines, columns=list(AuditLine._fields))


class Ledger:
    """Tracks which rows of one table are still in use. A row is dropped once, for the first reason."""

    def __init__(self, audit: Audit, source: str, shown: pd.DataFrame) -> None:
        """`shown` holds the columns to quote in examples, indexed by file and row number."""
        self.audit = audit
        self.source = source
        self.shown = shown
        self.kept = np.ones(len(shown), bool)
        self.faults: dict[str, int] = {}  # the rows dropped for being unusable, and not merely unwanted
        self.is_faulty = np.zeros(len(shown), bool)
        self.padding = 0  # those that are no records at all
        audit.add(source, "read", "", len(shown))

    def drop(self, rows: np.ndarray | pd.Series, reason: str, faulty: bool = False) -> int:
        """Returns how many of them were still in use."""
        dropped = self.note(rows, reason, outcome="dropped")
        if faulty:
            self.faults[reason] = dropped
            self.is_faulty |= np.asarray(rows) & self.kept
        self.kept &= ~np.asarray(rows)
        return dropped

    def note(self, rows: np.ndarray | pd.Series, reason: str, outcome: str = "value set aside") -> int:
        """Record something about rows that are still in use, and return their number."""
        rows = np.asarray(rows) & self.kept
        count = int(np.count_nonzero(rows))
        if count:
            self.audit.add(self.source, outcome, reason, count, self.examples(rows))
        return count

    def examples(self, rows: np.ndarray) -> str:
        first = self.shown.iloc[np.flatnonzero(rows)[:EXAMPLES]]
        examples = []
        for (file, row_number), *cells in first.itertuples(name=None):
            examples.append(f"{short_name(file)} row {row_number}: {', '.join(map(_quoted, cells))}")
        return "; ".join(examples)

    def close(self) -> None:
        self.audit.add(self.source, "used", "", int(self.kept.sum()))


def _quoted(cell: object) -> str:
    if pd.isna(cell) or cell == "":
        return "(blank)"
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)[:LONGEST_QUOTE]
