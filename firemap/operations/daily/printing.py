"""What `firemap daily` prints."""

from collections.abc import Iterator
from textwrap import indent

from firemap.operations.daily.report import Report


def describe(report: Report, is_dry_run: bool) -> Iterator[str]:
    yield from report.notes
    yield from report.notices
    if report.revision:
        verb = "Would issue" if is_dry_run else "Issued"
        yield f"{verb} {report.date}, revision {report.revision}, with fires complete through {report.fires_through}."
    elif report.is_in_season:
        yield f"There is no forecast for {report.date}."
    else:
        yield f"{report.date} is out of season."
    for folder in report.published:
        yield f"{'Would publish' if is_dry_run else 'Published'} to {folder}"
    for delivery in report.deliveries:
        attached = f", with {delivery.attachment}" if delivery.attachment else ""
        yield f"To {delivery.to}: {delivery.kind}{attached}, {delivery.outcome}."
        if is_dry_run:
            yield indent(f"{delivery.subject}\n\n{delivery.body}\n", "    ")
    if not report.deliveries:
        yield "There is nothing new to send."
