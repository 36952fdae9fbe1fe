"""Headings, figures and tables as HTML, for the pages and for the printed briefing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from firemap.store.results import Results
from firemap.ui.templating import render


class Figure(NamedTuple):
    """A headline number."""

    name: str
    value: str
    explanation: str


@dataclass(frozen=True)
class Column:
    """How a table shows one column of its rows."""

    name: str
    title: str
    format: Callable[[Any], str] = str
    words: bool = False  # aligned left, and free to wrap
    small: bool = False
    best: str | None = None  # "min" or "max": that value is bold
    bar: bool = False  # a bar behind each value, to the scale of the largest
    beside: str | None = None  # a column of small text to follow each value
    look: str | None = None  # a column of style classes
    link: str | None = None  # a column of addresses that the values lead to; an empty one leads nowhere

    @property
    def classes(self) -> str:
        names = []
        if self.words:
            names.append("words")
        if self.small:
            names.append("small")
        return " ".join(names)


class _Cell(NamedTuple):
    words: str
    classes: str
    bar_width: str | None  # as a percentage of the cell's
    small_words: str | None
    link: str


def style(*sheets: str) -> Markup:
    """`sheets` are CSS files, by their paths from this folder."""
    folder = Path(__file__).parent
    rules = "".join((folder / sheet).read_text(encoding="utf-8") for sheet in sheets)
    return render("ui/templates/style.html", rules=rules)


def heading(results: Results, title: str, lead: str = "") -> Markup:
    is_simulated = results.study["simulated"]
    return render("ui/templates/heading.html", study=results.name, is_simulated=is_simulated, title=title, lead=lead)


def paragraph(words: str, kind: str) -> Markup:
    """`kind` is a class in pages.css."""
    return render("ui/templates/paragraph.html", words=words, kind=kind)


def note(words: str) -> Markup:
    return paragraph(words, "quiet") if words else Markup()


def figures(entries: Sequence[tuple[str, str, str]]) -> Markup:
    """A row of `Figure`s."""
    return render("ui/templates/figures.html", figures=entries)


def table(
    rows: pd.DataFrame,
    columns: Sequence[Column],
    *,
    total: bool = False,
    height: int | None = None,
    tight: bool = False,
) -> Markup:
    """With `total`, the first row is the sum of the others. A table over `height` pixels scrolls."""
    cells_by_column = [_cells(rows, column, total) for column in columns]
    cells_by_row = zip(*cells_by_column, strict=True)
    return render("ui/templates/table.html", columns=columns, rows=cells_by_row, height=height, tight=tight)


def _cells(rows: pd.DataFrame, column: Column, has_total: bool) -> list[_Cell]:
    values = rows[column.name]
    best = values.agg(column.best) if column.best else None
    without_total = values.iloc[1:] if has_total else values
    longest_bar = without_total.max() if column.bar else 0
    looks = rows[column.look].tolist() if column.look else None
    small_words = rows[column.beside].tolist() if column.beside else None
    links = rows[column.link].tolist() if column.link else [""] * len(rows)
    column_classes = column.classes

    cells = []
    for row, value in enumerate(values):
        is_total = has_total and row == 0
        classes = column_classes
        if is_total or (column.best and value == best):
            classes += " strong"
        if looks:
            classes += f" {looks[row]}"
        bar_width = None
        if longest_bar > 0 and value > 0 and not is_total:
            classes += " bar"
            bar_width = f"{value / longest_bar:.0%}"
        beside = small_words[row] if small_words else None
        cells.append(_Cell(column.format(value), classes, bar_width, beside, links[row]))
    return cells
