"""The pieces that pages are made of: a heading, notes, tables and downloads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from firemap.explore.files import csv_bytes
from firemap.store.results import Results
from firemap.ui.text import escape


def heading(results: Results, title: str, lead: str = "", caution: str = "") -> None:
    badges = '<span class="badge">Simulated data: a fictional district</span>' if results.study["simulated"] else ""
    badges += f'<span class="badge old">{escape(caution)}</span>' if caution else ""
    st.html(
        f'<div class="heading"><div class="study">{escape(results.name)}{badges}</div>'
        f"<h1>{escape(title)}</h1><p>{escape(lead)}</p></div>"
    )


def note(words: str) -> None:
    if words:
        st.html(f'<p class="quiet">{escape(words)}</p>')


def finding(words: str) -> None:
    st.html(f'<p class="finding">{escape(words)}</p>')


def panels() -> Callable[[str, str], AbstractContextManager[None]]:
    """A maker of titled panels, which fill the page two abreast."""
    free: list[Any] = []

    @contextmanager
    def panel(title: str, reading: str) -> Iterator[None]:
        if not free:
            free.extend(st.columns(2, gap="large"))
        with free.pop(0):
            st.subheader(title, anchor=False)
            note(reading)
            yield

    return panel


def controls() -> Any:
    """A row of pickers that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def figures(entries: Sequence[tuple[str, str, str]]) -> None:
    """A row of headline numbers, each a (name, value, explanation)."""
    cards = "".join(
        "<div><span>{}</span><b>{}</b><small>{}</small></div>".format(*map(escape, entry)) for entry in entries
    )
    st.html(f'<div class="figures">{cards}</div>')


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
) -> None:
    """With `total`, the first row is the sum of the others."""
    head = "".join(f'<th scope="col" class="{column.classes}">{escape(column.title)}</th>' for column in columns)
    lines = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*(_cells(rows, c, total) for c in columns), strict=True))
    look = f'class="table{" tight" * tight}"' + (f' style="max-height:{height}px" tabindex="0"' if height else "")
    st.html(f"<div {look}><table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table></div>")


def download(label: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """A CSV that is made only when it is asked for."""
    st.download_button(
        label,
        lambda: csv_bytes(make()),
        file_name=f"{name}.csv",
        mime="text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
