"""The one way in which a page offers a file.

A click runs the page again, and the file is made in that run. So it is of what is on screen, even if a box had just
been typed in. Streamlit's own download button would give what the run before had prepared.
"""

import codecs
import datetime as dt
import re
import zlib
from collections.abc import Callable
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from firemap.exports.files import csv_bytes
from firemap.language import Reader, reading_as, tr
from firemap.ui import address, delivery, studies, text

# These choices change how a page looks, and nothing in its files.
ONLY_LOOKS = ("basemap", "layer", "beside", "part", "view", "details", "pixel", "masses", "and")
LONGEST_NAME_BYTES = 200  # file systems take 255


def table(label: str, name: str, make: Callable[[], pd.DataFrame], date: np.datetime64 | None = None) -> None:
    """As CSV. Without the byte-order mark, Excel would misread accents."""
    file(label, f"{name}.csv", "text/csv", for_programs(lambda: codecs.BOM_UTF8 + csv_bytes(make())), date)


def for_programs(make: Callable[[], bytes]) -> Callable[[], bytes]:
    """Such a file is in English and metric units, whoever asks for it."""

    def make_in_english() -> bytes:
        with reading_as(Reader()):
            return make()

    return make_in_english


def file(
    label: str,
    name: str,
    media_type: str,
    make: Callable[[], bytes],
    date: np.datetime64 | None = None,
    icon: str = "download",
) -> None:
    """`date` is the day that the file is about, if it is about one."""
    if button(label, name, icon):
        results = studies.current()
        day = date or results.manifest.get("today") or dt.date.today()
        choices = [words for choice, words in address.in_force().items() if choice not in ONLY_LOOKS]
        path = PurePath(name)
        send(file_name([results.name, path.stem, str(day), *choices], path.suffix), media_type, make)


def button(label: str, name: str, icon: str = "download") -> bool:
    key = f"download {label} {name}"
    return st.button(text.label(label), key=key, on_click=address.catch_up, type="tertiary", icon=f":material/{icon}:")


def send(name: str, media_type: str, make: Callable[[], bytes]) -> None:
    with st.spinner(text.label(tr("Making the file"))):
        content = make()
    delivery.send(delivery.File(name, media_type, content))


def file_name(parts: list[str], suffix: str) -> str:
    """A name that any file system takes. One that must be cut short ends in a code for the rest.

    >>> file_name(["Côte d'Azur", "zones", "2026-08-12", "model-gam"], ".csv")
    'Côte-d-Azur_zones_2026-08-12_model-gam.csv'
    """
    stem = "_".join(re.sub(r"[^\w.-]+", "-", part).strip("-.") for part in parts)
    encoded = stem.encode()
    if len(encoded) > LONGEST_NAME_BYTES:
        stem = f"{encoded[:LONGEST_NAME_BYTES].decode(errors='ignore')}_{zlib.crc32(encoded):08x}"
    return stem + suffix
