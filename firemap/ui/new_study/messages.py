"""An error in the page's words: the user's names for files, and the page's controls for settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from firemap.errors import InputError
from firemap.inputs.files import short_name
from firemap.store.folder import MANIFEST
from firemap.ui import text
from firemap.ui.new_study import labels

MOST_NAMES = 4


def worded(error: InputError) -> str:
    file = _file(error)
    problem = f"{file}: {error.problem}" if file else error.problem[:1].upper() + error.problem[1:]
    return f"{problem} {_remedy(error)}".strip()


def show(error: InputError) -> None:
    st.error(text.plain(worded(error)))


@contextmanager
def shown() -> Iterator[None]:
    """What goes wrong within is said there, and the rest of the page is still drawn."""
    try:
        yield
    except InputError as error:
        show(error)
    except OSError as error:
        show(of_disk(error))


def of_disk(error: OSError) -> InputError:
    return InputError(f"The study’s folder cannot be used ({error.strerror or error}).")


def _file(error: InputError) -> str:
    name = short_name(str(error.file))
    if name in ("results", MANIFEST) or (name == "study.toml" and error.setting in labels.DIRECTIONS):
        return ""
    if "*" not in name:
        return name
    names = sorted(path.name for path in Path(error.file).parent.glob(name))
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more


def _remedy(error: InputError) -> str:
    if not error.setting:
        return error.remedy
    if error.setting == "--out":
        return error.file_remedy or f"Undo that change under “Edit”, or press “{labels.BUILD_AS_NEW}” there."
    if error.setting not in labels.DIRECTIONS:
        # Only a study file that was edited by hand leads here with nothing to be done to the user's file.
        return error.file_remedy or f"This page has no control for that: it is {error.setting} in its study.toml."
    remedy = f"{error.action} {labels.DIRECTIONS[error.setting]}"
    remedy += f", for example to {error.example}." if error.example else "."
    table, _, key = error.setting.partition(".")
    if table in labels.COLUMNS and key in ("columns.lat", "columns.station"):
        remedy += f" If the positions are in another table, give it as {labels.DIRECTIONS[f'{table}.places']}."
    if error.file_remedy:
        remedy += f" Or {error.file_remedy[0].lower()}{error.file_remedy[1:]}"
    return remedy
