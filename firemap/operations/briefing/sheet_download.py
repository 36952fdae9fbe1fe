"""The button that offers the briefing as a sheet to print."""

from firemap.operations.briefing.content import Briefing
from firemap.ui import downloads


def print_version(briefing: Briefing) -> None:
    def make() -> bytes:
        from firemap.operations.briefing.sheet import sheet  # the first page draws without it

        return sheet(briefing).encode()

    downloads.file("Sheet to print", "briefing.html", "text/html", make, briefing.date, icon="print")
