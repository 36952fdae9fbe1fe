"""Headings, figures and tables as HTML, for the pages and for the printed briefing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from firemap.store.results import Results
from firemap.ui.text import escape


def style(*names: str) -> str:
    return f"<style>{''.join((Path(__file__).parent / name).read_text(encoding='utf-8') for name in names)}</style>"


def heading(results: Results, title: str, lead: str = "") -> str:
    badge = '<span class="badge">Simulated data: a fictional district</span>' * results.study["simulated"]
    return (
        f'<div class="heading"><div class="study">{escape(results.name)}{badge}</div>'
        f"<h1>{escape(title)}</h1><p>{escape(lead)}</p></div>"
    )


def note(words: str) -> str:
    return f'<p class="quiet">{escape(words)}</p>' * bool(words)


def figures(entries: Sequence[tuple[str, str, str]]) -> str:
    """A row of headline numbers, each a (name, value, explanation)."""
    cards = "".join(
        "<div><span>{}</span><b>{}</b><small>{}</small></div>".format(*map(escape, entry)) for entry in entries
    )
    return f'<div class="figures">{cards}</div>'


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    format: Callable[[Any], str] = str
    words: bool = False  # aligned left, and free to wrap
    small: bool = False
    best: str | None = None  # "min" or "max": that value is bold
    bar: bool = False  # a bar behind each value, to the scale of the largest
    beside: str | None = None  # a column of small text to follow each value
    look: str | None = None  # a column of style classes

    @property
    def classes(self) -> str:
        return "words" * self.words + " small" * self.small


def _cells(rows: pd.DataFrame, column: Column, total: bool) -> Iterator[str]:
    values = rows[column.name]
    best = values.agg(column.best) if column.best else None
    longest = values.iloc[int(total) :].max() if column.bar else 0
    for at, value in enumerate(values):
        is_total = total and at == 0
        classes = column.classes + " strong" * bool(is_total or (column.best and value == best))
        classes += f" {rows[column.look].iloc[at]}" if column.look else ""
        bar = f' bar" style="--share:{value / longest:.0%}' if longest > 0 and value > 0 and not is_total else ""
        beside = f"<small>{escape(rows[column.beside].iloc[at])}</small>" if column.beside else ""
        yield f'<td class="{classes}{bar}">{escape(column.format(value))}{beside}</td>'


def table(
    rows: pd.DataFrame, columns: Sequence[Column], total: bool = False, height: int | None = None, tight: bool = False
) -> str:
    """With `total`, the first row is the sum of the others."""
    head = "".join(f'<th scope="col" class="{column.classes}">{escape(column.title)}</th>' for column in columns)
    lines = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*(_cells(rows, c, total) for c in columns), strict=True))
    look = f'class="table{" tight" * tight}"' + (f' style="max-height:{height}px" tabindex="0"' if height else "")
    return f"<div {look}><table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table></div>"
