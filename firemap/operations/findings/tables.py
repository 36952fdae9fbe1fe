"""The findings as tables to export."""

import pandas as pd

from firemap.exports.choices import Cause, Zone
from firemap.exports.tables import Tables
from firemap.names import ALL, REGION
from firemap.operations.findings import alarms, events, ranges, wording
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def findings(results: Results) -> pd.DataFrame:
    """In words, with what they are of and the rules that they follow."""
    sentences = [("Forecasts", wording.what_was_issued(results)), *wording.findings(results)]
    sentences += [("Rules", rule) for rule in wording.rules_in_words(results)]
    return pd.DataFrame(sentences, columns=["subject", "finding"])


@TABLES.add()
def issued_ranges(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return ranges.by_lead(results, cause)


@TABLES.add()
def issued_ranges_by_zone(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return ranges.over_all_leads(results, cause)


@TABLES.add()
def issued_alarms(results: Results) -> pd.DataFrame:
    return alarms.by_lead(results)


@TABLES.add()
def issued_busiest_days(results: Results, zone: Zone = REGION) -> pd.DataFrame:
    return events.busiest_days(results, zone)


@TABLES.add()
def issued_largest_fires(results: Results) -> pd.DataFrame:
    return events.largest_fires(results)
