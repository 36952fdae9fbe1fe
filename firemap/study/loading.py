"""From a study file to a study, or to the first thing that is wrong with it."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from firemap.errors import InputError
from firemap.study.model import Study, TableStudy, kinds_of_settings
from firemap.text_encoding import encoding_of

_CODE_FENCE = re.compile(r"(?m)^```\w*$")
_QUOTED_OR_NO_BREAK_SPACE = re.compile("(?P<quoted>\"[^\"\n]*\"|'[^'\n]*')|\u00a0")


def read_tables(path: Path) -> dict[str, Any]:
    """A study file as it is written, with no defaults and no checks."""
    content = path.read_bytes()
    return tomllib.loads(_as_meant(content.decode(encoding_of(content))))


def _as_meant(text: str) -> str:
    """Without what copying from a web page adds: code fences, and no-break spaces between the values."""
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    text = _CODE_FENCE.sub("", text)
    return _QUOTED_OR_NO_BREAK_SPACE.sub(lambda match: match["quoted"] or " ", text)


def load_study(path: Path) -> Study | TableStudy:
    """Read and validate a study file."""
    try:
        tables = read_tables(path)
        kind = TableStudy if _stands_alone(tables) else Study
        return kind.model_validate(tables)
    except OSError as error:
        raise InputError(f"{error.strerror}.", file=path, remedy="Give the path of a study file.") from None
    except UnicodeError:
        raise InputError("the file is not text.", file=path, remedy="Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        remedy = "Put text in straight quotes, and write paths with /."
        raise InputError(f"not valid TOML: {error}.", file=path, remedy=remedy) from None
    except ValidationError as error:
        raise first_problem(error).within(path) from None


def _stands_alone(tables: dict[str, Any]) -> bool:
    """Whether the study has no region, and one analysis that can do without."""
    regional_keys = Study.model_fields.keys() - TableStudy.model_fields.keys()
    named = [kind for key, kind in kinds_of_settings().items() if key in tables]
    if tables.keys() & regional_keys or len(named) != 1:
        return False
    (kind,) = named
    return kind.can_stand_alone and bool(tables[kind.key])


def first_problem(error: ValidationError, table: str = "") -> InputError:
    """`table` is the one that was validated, if that was not the whole study."""
    problem = error.errors()[0]
    setting = _dotted_key(problem["loc"], table)
    if problem["type"] == "missing":
        is_of_a_pair = isinstance(problem["loc"][-1], int)
        complaint = "needs two values: the first and the last." if is_of_a_pair else "is missing. Add it."
        return InputError("a value is missing.", setting=setting, wording=f"{setting} {complaint}")

    if problem["type"] == "value_error":  # one of our validators raised it
        cause = problem["ctx"]["error"]
    else:
        expected = problem["msg"].replace("tuple", "list")  # TOML's word
        cause = f"{expected}, but it is {problem['input']!r}."
    fault = cause if isinstance(cause, InputError) else InputError(str(cause))
    wording = f"{setting}: {cause}" if setting else str(cause)
    return replace(fault, setting=fault.setting or setting, action="Check", wording=wording)


def _dotted_key(location: tuple[int | str, ...], table: str) -> str:
    """Pydantic's location also has positions in lists, and the names of a union's types, such as "list[str]"."""
    keys = [key for key in location if isinstance(key, str) and key != "str" and "[" not in key]
    return ".".join([table, *keys] if table else keys)
