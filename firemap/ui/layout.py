"""The pieces that pages are made of: a heading, the answer, charts, notes and tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.store.results import Results
from firemap.ui import charts, markup, text


def heading(results: Results, title: str, lead: str = "") -> None:
    st.html(markup.heading(results, title, lead))


def subheading(title: str) -> None:
    st.subheader(text.label(title), anchor=False)


def note(words: str) -> None:
    if words:
        st.html(markup.note(words))


def banner(words: str, kind: Literal["finding", "decision", "past", "alert"]) -> None:
    """A line that stands out from the page."""
    st.html(markup.paragraph(words, kind))


def finding(words: str) -> None:
    """A page's answer to its question. It comes first, then a picture, and then the tables."""
    banner(words, "finding")


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """The `options` are those of `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False, **charts.local_forms()}, **options)


def panels() -> Callable[[str, str], AbstractContextManager[None]]:
    """A maker of titled panels, which fill the page two abreast."""
    free_places: list[Any] = []

    @contextmanager
    def panel(title: str, how_to_read: str) -> Iterator[None]:
        if not free_places:
            free_places.extend(st.columns(2, gap="large"))
        with free_places.pop(0):
            subheading(title)
            note(how_to_read)
            yield

    return panel


def controls(side: Literal["left", "right"] = "left") -> Any:
    """A row of pickers that wraps on a narrow screen."""
    return st.container(horizontal=True, horizontal_alignment=side, vertical_alignment="bottom")


def figures(entries: Sequence[tuple[str, str, str]]) -> None:
    """A row of `markup.Figure`s."""
    st.html(markup.figures(entries))


def table(
    rows: pd.DataFrame,
    columns: Sequence[markup.Column],
    *,
    total: bool = False,
    height: int | None = None,
    tight: bool = False,
) -> None:
    """With `total`, the first row is the sum of the others. A table over `height` pixels scrolls."""
    st.html(markup.table(rows, columns, total=total, height=height, tight=tight))
