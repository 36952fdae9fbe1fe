"""Which encoding a text file has."""

import charset_normalizer

USUAL = ["utf_32", "utf_16", "utf_8", "cp1252"]  # the last fits nearly any bytes


def encoding_of(content: bytes) -> str:
    """The first of the usual ones that fits."""
    fits = charset_normalizer.from_bytes(content, threshold=100, cp_isolation=USUAL, preemptive_behaviour=False)
    if not (names := [name for name in USUAL if any(name in fit.could_be_from_charset for fit in fits)]):
        raise UnicodeError
    return names[0]
