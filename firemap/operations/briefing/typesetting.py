"""From HTML to PDF and PNG, with no browser, no network and no installed font.

plutoprint lays out flex boxes and tables. It knows no CSS grid, gradient or text-overflow, nor SVG's paint-order.
"""

import base64
import importlib.util
import io
import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import plutoprint

MARGIN_MM = 10
PIXELS_A_MM = plutoprint.UNITS_MM / plutoprint.UNITS_PX
FONT_FILE = "static/static/media/SourceSansVF-Upright*.woff2"  # within Streamlit, whose pages are set in it too
FONT_WEIGHTS = (400, 600, 700)
_ONE_AT_A_TIME = threading.Lock()  # each viewer has a thread, and plutoprint's fonts are shared


class Paper(NamedTuple):
    width_mm: float
    height_mm: float

    @property
    def inner_height(self) -> float:
        """Between the margins, in CSS pixels."""
        return (self.height_mm - 2 * MARGIN_MM) * PIXELS_A_MM


A4 = Paper(210, 297)
LETTER = Paper(215.9, 279.4)
ON_EITHER_PAPER = Paper(A4.width_mm, LETTER.height_mm)


class _FetchNothing(plutoprint.ResourceFetcher):
    """Every address gets an empty answer, so that a logo can reach neither a file nor a server."""

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return plutoprint.ResourceData(b"")


@cache
def _font_faces() -> str:
    """The font is written into the styles. If a fetcher hands it over, plutoprint crashes as Python ends."""
    streamlit = importlib.util.find_spec("streamlit")  # found without the time that it takes to import
    assert streamlit and streamlit.origin
    font = next(Path(streamlit.origin).parent.glob(FONT_FILE)).read_bytes()
    encoded = base64.b64encode(font).decode()
    # The font is variable. Each weight needs an address of its own, or a PDF would draw them all as the first.
    return "".join(
        f'@font-face {{ font-family: "Source Sans"; src: url(data:font/woff2;weight={weight};base64,{encoded}); '
        f'font-weight: {weight}; font-variation-settings: "wght" {weight}; }}'
        for weight in FONT_WEIGHTS
    )


def _laid_out(html: str, book: plutoprint.Book) -> plutoprint.Book:
    book.custom_resource_fetcher = _FetchNothing()
    book.load_html(html, user_style=_font_faces())
    return book


def _on_paper(html: str, paper: Paper) -> plutoprint.Book:
    size = plutoprint.PageSize(paper.width_mm * plutoprint.UNITS_MM, paper.height_mm * plutoprint.UNITS_MM)
    return _laid_out(html, plutoprint.Book(size, plutoprint.PageMargins(MARGIN_MM * plutoprint.UNITS_MM)))


def _as_a_strip(html: str, css_width: float) -> plutoprint.Book:
    """With no pages, and as high as its content."""
    size = plutoprint.PageSize(css_width * plutoprint.UNITS_PX, plutoprint.UNITS_PX)
    return _laid_out(html, plutoprint.Book(size, plutoprint.PAGE_MARGINS_NONE, plutoprint.MEDIA_TYPE_SCREEN))


def height(html: str, paper: Paper) -> float:
    """In CSS pixels, if it ran on between the paper's margins. Its styles must be the same for screen and print."""
    with _ONE_AT_A_TIME:
        return _as_a_strip(html, (paper.width_mm - 2 * MARGIN_MM) * PIXELS_A_MM).get_document_height()


def pdf(html: str, paper: Paper, date: np.datetime64) -> bytes:
    """It bears `date`, not the time of making, so the same page always gives the same bytes."""
    file = io.BytesIO()
    with _ONE_AT_A_TIME:
        book = _on_paper(html, paper)
        book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, f"{date}T00:00:00Z")
        book.write_to_pdf_stream(file)
    return file.getvalue()


def png(html: str, css_width: int, pixels_wide: int) -> bytes:
    file = io.BytesIO()
    with _ONE_AT_A_TIME:
        _as_a_strip(html, css_width).write_to_png_stream(file, width=pixels_wide)
    return file.getvalue()
