"""Words, dates and units as their reader wants them."""

from firemap.language.reader import Reader, reader, reading_as
from firemap.language.translating import mark, tr, trn

__all__ = ["Reader", "mark", "reader", "reading_as", "tr", "trn"]
