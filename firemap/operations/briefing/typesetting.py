"""From HTML to PDF and PNG, with no browser, no network and no installed font.

plutoprint lays out flex boxes and tables. It knows no CSS grid, gradient or text-overflow, nor SVG's paint-order.
"""

import importlib.util
import io
import threading
from functools import cache
from pathlib import Path

import numpy as np
import plutoprint

from firemap.language import reader

MARGIN = 10 * plutoprint.UNITS_MM
FONT_FILE = "static/static/media/SourceSansVF-Upright*.woff2"  # within Streamlit, whose pages are set in it too
FONT_SCHEME = "font:"
# The font is variable. Each weight needs an address of its own, or a PDF would draw them all as the first.
FONT_FACES = "".join(
    f'@font-face {{ font-family: "Source Sans"; src: url({FONT_SCHEME}{weight}); font-weight: {weight}; '
    f'font-variation-settings: "wght" {weight}; }}'
    for weight in (400, 600, 700)
)
_ONE_AT_A_TIME = threading.Lock()  # each viewer has a thread, and plutoprint's fonts are shared


class _OnlyTheFont(plutoprint.ResourceFetcher):
    """Any other address gets an empty answer, so that a logo can reach neither a file nor a server."""

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return plutoprint.ResourceData(_font() if url.startswith(FONT_SCHEME) else b"")


@cache
def _font() -> bytes:
    streamlit = importlib.util.find_spec("streamlit")  # found without the time that it takes to import
    assert streamlit and streamlit.origin
    return next(Path(streamlit.origin).parent.glob(FONT_FILE)).read_bytes()


def _laid_out(html: str, size: plutoprint.PageSize, margin: float) -> plutoprint.Book:
    book = plutoprint.Book(size, plutoprint.PageMargins(margin, margin, margin, margin))
    book.custom_resource_fetcher = _OnlyTheFont()
    book.load_html(html, user_style=FONT_FACES)
    return book


def _on_paper(html: str) -> plutoprint.Book:
    """Letter for a reader of US units, and else A4."""
    paper = plutoprint.PAGE_SIZE_LETTER if reader().units == "us" else plutoprint.PAGE_SIZE_A4
    return _laid_out(html, paper, MARGIN)


def page_count(html: str) -> int:
    with _ONE_AT_A_TIME:
        return _on_paper(html).get_page_count()


def pdf(html: str, date: np.datetime64) -> bytes:
    """It bears `date`, not the time of making, so the same page always gives the same bytes."""
    file = io.BytesIO()
    with _ONE_AT_A_TIME:
        book = _on_paper(html)
        book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, f"{date}T00:00:00Z")
        book.write_to_pdf_stream(file)
    return file.getvalue()


def png(html: str, css_width: int, pixels_wide: int) -> bytes:
    """As high as the page's content."""
    file = io.BytesIO()
    with _ONE_AT_A_TIME:
        size = plutoprint.PageSize(css_width * plutoprint.UNITS_PX, plutoprint.UNITS_PX)
        _laid_out(html, size, margin=0).write_to_png_stream(file, width=pixels_wide)
    return file.getvalue()
