"""The part of the Days ahead page that says how the overrides did."""

import pandas as pd
import streamlit as st

from firemap.language import tr, trn
from firemap.operations.forecaster import scores
from firemap.operations.forecaster.scores import Score
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

SIGNIFICANCE = 0.05
MOST_ROWS_SHOWN = 200


def against_the_model(results: Results) -> None:
    """Nothing until there is an override."""
    rows = scores.against_observed(results)
    if rows.empty:
        return
    st.subheader(tr("The forecasters’ overrides"), anchor=False)
    sentences = [in_words(score) for score in scores.scores(results)]
    for words in sentences or [tr("No override can be scored yet.")]:
        layout.finding(words)
    layout.note(
        tr(
            "Each override as it stood when its day ended, beside the model’s last forecast of that day, for all "
            "causes. A level is judged by the one that the reported fires would have had. The latest come first."
        )
    )
    _table(rows.iloc[::-1].head(MOST_ROWS_SHOWN))
    downloads.table(tr("Overrides"), "overrides", lambda: rows)


def in_words(score: Score) -> str:
    errors = {"error": text.number(score.error, 2), "model_error": text.number(score.model_error, 2)}
    if score.of == scores.EXPECTED_FIRES:
        size = tr("Their typical error was {error} fires, and the model’s {model_error}.", **errors)
    else:
        size = tr("They were {error} levels off on average, and the model {model_error}.", **errors)
    p_value = text.p_value(score.p_value)
    if score.p_value < SIGNIFICANCE:
        luck = tr("That is unlikely to be luck (p: {p}).", p=p_value)
    else:
        luck = tr("That could be luck (p: {p}).", p=p_value)
    return f"{_verdict(score)} {size} {luck}"


def _verdict(score: Score) -> str:
    count = score.zone_days
    zone_days = trn("{count} zone-day", "{count} zone-days", count)
    if score.of == scores.EXPECTED_FIRES:
        if score.error < score.model_error:
            return tr("Overrides of expected fires beat the model, over {zone_days}.", zone_days=zone_days)
        return tr("Overrides of expected fires did not beat the model, over {zone_days}.", zone_days=zone_days)
    if score.error < score.model_error:
        return tr("Overrides of levels beat the model, over {zone_days}.", zone_days=zone_days)
    return tr("Overrides of levels did not beat the model, over {zone_days}.", zone_days=zone_days)


def _table(rows: pd.DataFrame) -> None:
    statuses = {
        scores.SCORED: tr("Scored"),
        scores.AWAITED: tr("Awaiting reports"),
        scores.TOO_LATE: tr("Made after the day"),
    }
    shown = rows.assign(
        day=[text.day(date) for date in rows["date"].to_numpy("datetime64[D]")],
        level=rows["level"].replace("", text.UNKNOWN),
        status=rows["status"].map(statuses),
    )
    columns = [
        Column("day", tr("Day"), words=True),
        Column("zone", tr("Zone"), words=True),
        Column("expected", tr("Forecaster’s fires"), lambda fires: text.number(fires, 1)),
        Column("model_expected", tr("Model’s fires"), text.fires),
        Column("observed", tr("Reported"), text.count),
        Column("level", tr("Forecaster’s level")),
        Column("model_level", tr("Model’s level")),
        Column("observed_level", tr("Level as reported")),
        Column("status", tr("Status"), words=True, small=True),
        Column("who", tr("By"), words=True, small=True),
        Column("reason", tr("Reason"), words=True, small=True),
    ]
    layout.table(shown, columns, height=420)
