"""Words, dates and units as their reader wants them."""

from firemap.language.reader import Reader, reader, reading_as
from firemap.language.translating import mark, tr, translation_note, trn

__all__ = ["Reader", "mark", "reader", "reading_as", "tr", "translation_note", "trn"]
