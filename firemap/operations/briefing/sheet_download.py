"""The buttons that offer the briefing as a PDF, and as a web page."""

from firemap.language import tr
from firemap.operations.briefing.content import Briefing
from firemap.ui import downloads


def buttons(briefing: Briefing) -> None:
    """The sheet's libraries are loaded only at a click, since the first page draws without them."""

    def pdf() -> bytes:
        from firemap.operations.briefing.sheet import as_pdf

        return as_pdf(briefing)

    def web_page() -> bytes:
        from firemap.operations.briefing.sheet import sheet

        return sheet(briefing).encode()

    downloads.file(tr("Sheet to print (PDF)"), "briefing.pdf", "application/pdf", pdf, briefing.date, icon="print")
    downloads.file(tr("Web page"), "briefing.html", "text/html", web_page, briefing.date)
