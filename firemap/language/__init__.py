"""Words, dates and units as their reader wants them."""

from firemap.language.caching import cache_by_reader
from firemap.language.reader import Reader, reader, reading_as
from firemap.language.translating import mark, tr, translated, translation_note, trn

__all__ = ["Reader", "cache_by_reader", "mark", "reader", "reading_as", "tr", "translated", "translation_note", "trn"]
