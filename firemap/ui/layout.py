"""The pieces that pages are made of: a heading, notes and tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal

import pandas as pd
import streamlit as st

from firemap.store.results import Results
from firemap.ui import markup
from firemap.ui.text import escape


def heading(results: Results, title: str, lead: str = "") -> None:
    st.html(markup.heading(results, title, lead))


def note(words: str) -> None:
    if words:
        st.html(markup.note(words))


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


def controls(side: Literal["left", "right"] = "left") -> Any:
    """A row of pickers that wraps on a narrow screen."""
    return st.container(horizontal=True, horizontal_alignment=side, vertical_alignment="bottom")


def figures(entries: Sequence[tuple[str, str, str]]) -> None:
    st.html(markup.figures(entries))


def table(
    rows: pd.DataFrame,
    columns: Sequence[markup.Column],
    total: bool = False,
    height: int | None = None,
    tight: bool = False,
) -> None:
    st.html(markup.table(rows, columns, total, height, tight))
