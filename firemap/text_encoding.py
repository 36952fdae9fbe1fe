"""Which encoding a text file has."""

import charset_normalizer

USUAL_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]


def encoding_of(content: bytes) -> str:
    """Raises a UnicodeError for bytes that are text in none of the usual encodings."""
    # Codes, numbers and place names are no prose, so the library gets no chunk of them to judge as a language.
    match = charset_normalizer.from_bytes(content, steps=1, chunk_size=0, cp_isolation=USUAL_ENCODINGS).best()
    if match is None:
        raise UnicodeError
    return match.encoding
