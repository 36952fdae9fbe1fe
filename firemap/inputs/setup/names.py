"""What a column's name means, word by word, by the vocabulary in words.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from firemap.inputs import headers

SHORTEST_PIECE = 2  # letters, of a word that is run together with others
LONGEST_WORD = 40


@dataclass(frozen=True)
class Name:
    words: tuple[frozenset[str], ...]  # the meanings of each, as keys of words.toml. An unknown word has none

    def says(self, *meanings: str) -> bool:
        """Whether any word has any of these meanings."""
        return any(not word.isdisjoint(meanings) for word in self.words)

    def words_beyond(self, *meanings: str) -> int:
        """How many words say something else. The fewer, the more plainly the name says just this."""
        return sum(word.isdisjoint((*meanings, "joiner", "filler")) for word in self.words)


def read_name(column: str) -> Name:
    """
    >>> [read_name(column).says("start") for column in ("Ign_DateTime", "DHINICIO", "Début", "Design date")]
    [True, True, True, False]
    """
    without_brackets = re.sub(r"\(.*?\)|\[.*?\]", " ", column)
    pieces: list[str] = []
    for word in headers.words(without_brackets):
        if not word.isdigit():
            pieces += _split(word)
    return Name(tuple(_vocabulary().get(piece, frozenset()) for piece in pieces))


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    """The meanings of each word."""
    by_meaning = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    by_word: dict[str, frozenset[str]] = {}
    for meaning, words in by_meaning.items():
        for word in words.split():
            by_word[word] = by_word.get(word, frozenset()) | {meaning}
    return by_word


def _split(word: str) -> tuple[str, ...]:
    """A joiner starts no word, or "design" would be "des ign"."""
    pieces = _known_pieces(word) if len(word) <= LONGEST_WORD else ()
    return pieces if pieces and "joiner" not in _vocabulary()[pieces[0]] else (word,)


@cache
def _known_pieces(word: str) -> tuple[str, ...]:
    """The known words that make up all of it, as in "areatotal", or else none."""
    if word in _vocabulary():
        return (word,)
    for cut in range(len(word) - SHORTEST_PIECE, SHORTEST_PIECE - 1, -1):
        if word[:cut] in _vocabulary() and (rest := _known_pieces(word[cut:])):
            return (word[:cut], *rest)
    return ()
