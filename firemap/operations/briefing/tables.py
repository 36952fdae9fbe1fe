"""The tables of any morning's briefing, as it was issued."""

from typing import Annotated

import pandas as pd

from firemap.exports.choices import Cause, Date
from firemap.exports.tables import Choice, Tables
from firemap.names import ALL
from firemap.operations.briefing import cells, mornings
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.briefing.content import Briefing
from firemap.store.results import Results

Issued = Annotated[str | None, Choice("The morning of issue, as YYYY-MM-DD; by default the last.")]
Revision = Annotated[int | None, Choice("Of that morning's forecast; by default its last.", int)]
TABLES = Tables()


def _as_issued(results: Results, issued: str | None, revision: int | None, date: Date, cause: str) -> Briefing:
    issue = mornings.find_issue(results, issued, revision)
    return chosen_briefing(results, issued=str(issue.morning), revision=issue.revision, date=date, cause=cause)


@TABLES.add(with_forecasts=True)
def issued_outlook(
    results: Results, issued: Issued = None, revision: Revision = None, cause: Cause = ALL
) -> pd.DataFrame:
    return _as_issued(results, issued, revision, None, cause).ahead


@TABLES.add(with_forecasts=True)
def issued_day(
    results: Results, issued: Issued = None, revision: Revision = None, date: Date = None, cause: Cause = ALL
) -> pd.DataFrame:
    return cells.day_table(_as_issued(results, issued, revision, date, cause))
