"""A whole analysis, as small as one can be: the training fires of each weekday."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from firemap.analyses.protocol import Analysis, Cost, Page, Planned
from firemap.exports.tables import Choice, Tables
from firemap.store.summaries import Summary
from firemap.store.tables import write_table
from firemap.study.base import AnalysisSettings

SECONDS = 7200
TABLES = Tables()


class Weekdays(AnalysisSettings):
    key = "weekdays"

    smallest_ha: float = 0


class WeekdaysSummary(Summary):
    key = "weekdays"

    busiest: str


class PlannedWeekdays(Planned):
    def __init__(self, context):
        sources = context.sources
        is_training = sources.calendar.is_train[sources.fires["day"]]
        is_counted = sources.fires["size_ha"] >= sources.study.settings(Weekdays).smallest_ha
        self.counts = sources.fires["date"][is_training & is_counted].dt.day_name().value_counts()

    def cost(self):
        return Cost(SECONDS)

    def build(self, context):
        write_table(pd.DataFrame({"weekday": self.counts.index, "fires": self.counts}), context.contents, "weekdays")
        return WeekdaysSummary(busiest=self.counts.idxmax())


@TABLES.add()
def weekdays(results, top: Annotated[int, Choice("How many of the busiest.", int)] = 7):
    return results.table("weekdays").head(top)


class WeekdaysAnalysis(Analysis):
    settings = Weekdays
    pages = (Page("Evaluate", "weekdays", "Weekdays", "event", Path(__file__).with_name("page.py")),)

    def plan(self, context):
        return PlannedWeekdays(context)

    def tables(self):
        return TABLES

    def describe(self, results):
        yield f"Busiest weekday: {results.summary(WeekdaysSummary).busiest}"
