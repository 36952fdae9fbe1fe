"""Finding and reading gettext catalogues: firemap's, and over them an agency's.

Babel is imported only when there is a file to read, so plain English never loads it.
"""

import gettext
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from firemap.errors import InputError

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

ENGLISH = "en"
BUILT_IN = Path(__file__).with_name("catalogues")
FOLDER_VARIABLE = "FIREMAP_LANGUAGES"
USUAL_FOLDER = "~/.firemap/languages"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
IN_BRACES = re.compile(r"\{[^{}]*\}|[{}]")
IN_JAVASCRIPT = re.compile(r'\btr\("([^"\\]+)"')
PO_LINE = re.compile(rb'|#.*|(?:msg(?:ctxt|id|id_plural|str|str\[\d+\])\s+)?"(?:[^"\\]|\\.)*"')
TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{2}|\d{3}))?", re.IGNORECASE | re.ASCII)


class Translation(NamedTuple):
    forms: tuple[str, ...]  # one, or one for each plural form
    form_for: Callable[[int], int]  # its file's rule for plurals


@dataclass(frozen=True, eq=False)
class Catalogue:
    translations: dict[str, Translation] = field(default_factory=dict)  # by the English, in the singular
    has_built_in: bool = False


def standard_tag(language: str) -> str | None:
    """
    >>> standard_tag("pt_br"), standard_tag("FR"), standard_tag("French")
    ('pt-BR', 'fr', None)
    """
    match = TAG.fullmatch(language.strip())
    if not match:
        return None
    base, country = match.groups()
    return f"{base.lower()}-{country.upper()}" if country else base.lower()


def base_of(language: str) -> str:
    return language.partition("-")[0]


def languages() -> list[str]:
    """Those with a catalogue, English first."""
    tags = _files(BUILT_IN).keys() | _agency_files(_stated_folder()).keys()
    return [ENGLISH, *sorted(tags - {ENGLISH})]


def catalogue(language: str) -> Catalogue:
    return _merged(language, _stated_folder())


def _stated_folder() -> str:
    return os.environ.get(FOLDER_VARIABLE, "")


@lru_cache(maxsize=64)
def _merged(language: str, stated_folder: str) -> Catalogue:
    """A country's wording goes over its language's, and the agency's over firemap's."""
    if language == ENGLISH:
        # English is what reports a fault in the agency's folder, so it must do without.
        with suppress(InputError):
            return _in_layers(language, stated_folder)
        return Catalogue()
    return _in_layers(language, stated_folder)


def check_language(language: str) -> None:
    _in_layers(language, _stated_folder())


@lru_cache(maxsize=64)
def _in_layers(language: str, stated_folder: str) -> Catalogue:
    tags = dict.fromkeys([base_of(language), language])
    built_in = [path for tag in tags if (path := _files(BUILT_IN).get(tag))]
    of_agency = [path for tag in tags if (path := _agency_files(stated_folder).get(tag))]
    merged = Catalogue(has_built_in=bool(built_in))
    for path in built_in + of_agency:
        merged.translations.update(_read(path).translations)
    return merged


def _agency_files(stated_folder: str) -> dict[str, Path]:
    folder = Path(os.path.expanduser(stated_folder or USUAL_FOLDER))  # noqa: PTH111 (Path's fails without a home)
    if stated_folder and not folder.is_dir():
        raise InputError(f"{FOLDER_VARIABLE} names {stated_folder!r}, which is not a folder.")
    return _files(folder)


@lru_cache(maxsize=16)
def _files(folder: Path) -> dict[str, Path]:
    files = {}
    for path in sorted(folder.glob("[!.]*.po")) if os.access(folder, os.R_OK) else []:
        tag = standard_tag(path.stem)
        if not tag:
            raise InputError("a catalogue must be named for its language, like de.po or pt_BR.po.", file=path)
        files[tag] = path
    return files


def read_po(path: Path) -> "Catalog":
    """The file as it is, with its untranslated and doubtful entries."""
    from babel.messages import pofile

    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")  # Notepad's byte-order mark
        _check_lines(content, path)
        return pofile.read_po(io.BytesIO(content), abort_invalid=True)
    except pofile.PoFileError as error:
        raise InputError(f"line {error.lineno + 1} is out of place: {error.line!r}.", file=path) from error
    except UnicodeError as error:
        raise InputError("it is not in the encoding that its header states. Save it as UTF-8.", file=path) from error
    except InputError:
        raise
    except (OSError, ValueError, LookupError) as error:
        raise InputError(f"it cannot be read as a gettext catalogue ({error}).", file=path) from error


def _check_lines(content: bytes, path: Path) -> None:
    """Babel would take a line with no closing quote, and drop its last letter."""
    for number, line in enumerate(content.splitlines(), start=1):
        if not PO_LINE.fullmatch(line.strip()):
            shown = line.decode(errors="replace")[:60]
            raise InputError(f"line {number} is not in gettext’s form, or not in UTF-8: {shown!r}.", file=path)


@lru_cache(maxsize=64)
def _read(path: Path) -> Catalogue:
    entries = read_po(path)
    try:
        form_for = gettext.c2py(entries.plural_expr)
        forms_needed = 1 + max(map(form_for, range(200)))
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"its Plural-Forms rule cannot be used ({error}).", file=path) from error

    read = Catalogue()
    for entry in entries:
        english = _as_tuple(entry.id)
        forms = _as_tuple(entry.string)
        if not entry.id or entry.fuzzy or not any(forms):
            continue
        if entry.pluralizable and (len(forms) < forms_needed or not all(forms[:forms_needed])):
            raise InputError(f"line {entry.lineno}: {english[0]!r} needs {forms_needed} plural forms.", file=path)
        _check_placeholders(entry, path)
        read.translations[english[0]] = Translation(forms, form_for)
    return read


def check_file(path: Path) -> None:
    """Raises the error that a page or a job would meet."""
    _read.__wrapped__(path)


def _as_tuple(words: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(words) if isinstance(words, tuple | list) else (words or "",)


def _check_placeholders(entry: "Message", path: Path) -> None:
    """A plural form may leave the count out, as "one fire" does. Nothing else may be dropped or added."""
    english = _as_tuple(entry.id)
    in_english = [set(IN_BRACES.findall(form)) for form in english]
    allowed = set.union(*in_english)
    needed = set.intersection(*in_english)
    if entry.pluralizable:
        allowed.add("{count}")
        needed.discard("{count}")
    for form in filter(None, _as_tuple(entry.string)):
        found = set(IN_BRACES.findall(form))
        about = f"line {entry.lineno}: the translation of {english[0]!r}"
        if unknown := sorted(found - allowed):
            raise InputError(f"{about} has {', '.join(unknown)}, which the English does not.", file=path)
        if missing := sorted(needed - found):
            raise InputError(f"{about} lacks {', '.join(missing)}.", file=path)
