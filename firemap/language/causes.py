"""Causes are named by the study. The usual names have translations, and an agency's catalogue may add others."""

from firemap.language.translating import mark, tr
from firemap.names import ALL

USUAL_CAUSES = (mark("Human"), mark("Lightning"), mark("Natural"), mark("Other"))


def _capitalised(cause: str) -> str:
    return cause[:1].upper() + cause[1:]


def cause_name(cause: str) -> str:
    return tr("All causes") if cause == ALL else tr(_capitalised(cause))


def cause_word(cause: str) -> str:
    """Within a sentence."""
    name = cause_name(cause)
    return cause if name == _capitalised(cause) else name.lower()
