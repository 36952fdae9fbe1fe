"""Collecting the marked messages from the code, as a template or into the catalogues. `make messages` runs this."""

import ast
import io
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel import localedata
from babel.messages import Catalog, pofile
from jinja2 import Environment, nodes

from firemap.errors import InputError
from firemap.language.catalogue import BUILT_IN, IN_JAVASCRIPT, base_of, read_po, standard_tag

PACKAGE = Path(__file__).parents[1]
PAGES = PACKAGE.parent / "pages"  # in a checkout. An installed package has them within it
LITERALS_OF_CALL = {"tr": 1, "mark": 1, "trn": 2}
NEEDLESS_HEADERS = re.compile(
    r'^"(Project-Id-Version|Report-Msgid-Bugs-To|POT-Creation-Date|PO-Revision-Date|Last-Translator|Language-Team'
    r"|Generated-By):.*\n",
    re.MULTILINE,
)
Message = tuple[str, ...]  # the English, and its plural if it has one


def _in_python(source: str) -> Iterator[Message]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in LITERALS_OF_CALL:
            literals = node.args[: LITERALS_OF_CALL[node.func.id]]
            if words := tuple(str(literal.value) for literal in literals if isinstance(literal, ast.Constant)):
                yield words


def _in_template(source: str) -> Iterator[Message]:
    for call in Environment().parse(source).find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in LITERALS_OF_CALL:
            literals = call.args[: LITERALS_OF_CALL[call.node.name]]
            if words := tuple(literal.value for literal in literals if isinstance(literal, nodes.Const)):
                yield words


def _in_javascript(source: str) -> Iterator[Message]:
    return ((words,) for words in IN_JAVASCRIPT.findall(source))


@cache
def marked_messages() -> dict[Message, list[str]]:
    """Each with the files that have it, in an order that no edit elsewhere changes."""
    readers = {".py": _in_python, ".html": _in_template, ".txt": _in_template, ".js": _in_javascript}
    pages = PAGES.rglob("*.py") if not (PACKAGE / "dashboard").is_dir() else []
    files_of: dict[Message, set[str]] = {}
    for path in [*PACKAGE.rglob("*"), *pages]:
        if path.suffix in readers:
            for message in readers[path.suffix](path.read_text(encoding="utf-8")):
                files_of.setdefault(message, set()).add(path.relative_to(PACKAGE.parent).as_posix())
    return {message: sorted(files_of[message]) for message in sorted(files_of)}


def _catalogue_text(language: str, earlier: Catalog | None, keeps_unmarked: bool) -> str:
    """Every marked message, with any translation that `earlier` has. Babel knows the language's plural rule."""
    locale = language.replace("-", "_")
    entries = Catalog(locale if localedata.exists(locale) else base_of(language), fuzzy=False, header_comment="")
    if earlier is not None:
        entries.mime_headers = earlier.mime_headers
        entries.header_comment = earlier.header_comment
    for message, files in marked_messages().items():
        known = earlier.get(message[0]) if earlier is not None else None
        english = message if len(message) > 1 else message[0]
        is_same = known is not None and known.id == english
        entry = entries.add(english, known.string if known and is_same else None, [(file, 0) for file in files[:1]])
        entry.flags = {"python-brace-format"} if "{" in message[0] else set()
        if known and is_same and known.fuzzy:
            entry.flags.add("fuzzy")
        if known:
            entry.user_comments = known.user_comments
    if earlier is not None and keeps_unmarked:
        for known in earlier:
            if known.id and known.id not in entries and any(known.string or ""):
                entries[known.id] = known
    written = io.BytesIO()
    pofile.write_po(written, entries, width=0, include_lineno=False)
    return NEEDLESS_HEADERS.sub("", written.getvalue().decode()).strip() + "\n"


def write_template(path: Path) -> int:
    """For the language that it is named for. A file keeps its translations. Returns how many messages lack one."""
    language = standard_tag(path.stem)
    if language is None or path.suffix != ".po":
        raise InputError("a catalogue must be named for its language, like de.po or pt_BR.po.", file=path)
    is_agencys = path.parent != BUILT_IN  # and so may have words of its own, such as a study's causes
    content = _catalogue_text(language, read_po(path) if path.exists() else None, keeps_unmarked=is_agencys)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"the file cannot be written ({error.strerror}).", file=path) from None
    return sum(1 for entry in read_po(path) if entry.id and not any(entry.string or ""))


if __name__ == "__main__":
    for built_in in sorted(BUILT_IN.glob("*.po")):
        print(f"{built_in.name}: {write_template(built_in)} messages lack a translation.")
