"""Whether a model holds on extreme days: in words, as a chart, and in numbers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from firemap.analyses.occurrence.figures.curves import HEIGHT, SMALL_LEGEND
from firemap.analyses.occurrence.figures.lines import model_line
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import extremes, zone_weather
from firemap.analyses.occurrence.results.comparison import FEWEST_WEEKS
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.charts import OBSERVED, figure
from firemap.ui.markup import Column

TOP = f"{extremes.TOP_SHARE:.0%}"
LABELS = {
    extremes.ALL_DAYS: "All days",
    extremes.MOST_PREDICTED: f"Top {TOP} by prediction",
    extremes.WORST_WEATHER: f"Top {TOP} by fire weather",
    extremes.BEYOND_TRAINING: "Weather beyond training",
}
PHRASES = {
    extremes.MOST_PREDICTED: "the days when it expects most",
    extremes.WORST_WEATHER: "the days of worst fire weather",
    extremes.BEYOND_TRAINING: "days with weather beyond the training range",
}
RATIO_TICKS = (0.1, 0.2, 0.33, 0.5, 0.67, 1, 1.5, 2, 3, 5, 10)
WIDEST_FACTOR_SHOWN = 10
AXIS_MARGIN = 1.15


def answer(table: pd.DataFrame, model: str) -> str:
    """The page's answer, from `extremes.extreme_days`."""
    rows = table[(table["model"] == model) & (table["days"] > 0)].set_index("kind")
    if extremes.ALL_DAYS not in rows.index:
        return "No day has both its fires and a prediction for this whole area, so its totals cannot be checked."
    overall = rows.loc[extremes.ALL_DAYS]
    words = f"{model_name(model)} expected {overall['predicted']:,.0f} fires, and {overall['observed']:,.0f} came"
    if overall["verdict"] in (extremes.TOO_FEW, extremes.TOO_MANY):
        words += ", a gap too large to be luck"
    return f"{words}. {_on_extreme_days(rows.drop(extremes.ALL_DAYS))}"


def _on_extreme_days(rows: pd.DataFrame) -> str:
    """A fault on any kind of day comes first, so that the other kinds cannot hide it."""

    def described(*verdicts: str) -> str:
        chosen = rows[rows["verdict"].isin(verdicts)]
        return text.listed(f"{PHRASES[str(kind)]} ({_ratio_in_words(row)})" for kind, row in chosen.iterrows())

    sentences = [
        f"It {verdict} fires on {described(verdict)}."
        for verdict in (extremes.TOO_FEW, extremes.TOO_MANY)
        if (rows["verdict"] == verdict).any()
    ]
    if (rows["verdict"] == extremes.HOLDS).any():
        sentences.append(f"It holds on {described(extremes.HOLDS)}.")
    open_kinds = rows.index[rows["verdict"].isin([extremes.UNCLEAR, extremes.NO_INTERVAL])]
    if len(open_kinds):
        sentences.append(f"There is too little to tell on {text.listed(PHRASES[kind] for kind in open_kinds)}.")
    return " ".join(sentences) or "No day stands out as extreme."


def _ratio_in_words(row: pd.Series) -> str:
    return f"{row['predicted']:,.0f} for {row['observed']:,.0f}"


def chart(results: Results, table: pd.DataFrame) -> go.Figure:
    table = table.dropna(subset="ratio")
    traces = []
    for model, rows in table.groupby("model", sort=False):
        kinds = rows["kind"].map(LABELS).str.replace(" b", "<br>b")  # each breaks before "by" or "beyond"
        dots = model_line(results, str(model), kinds, rows["ratio"], mode="markers", offsetgroup=model)
        colour = dots.line.color
        above = (rows["high"] - rows["ratio"]).fillna(0)
        below = (rows["ratio"] - rows["low"]).fillna(0)
        dots.update(
            marker={"color": colour, "size": 8, "symbol": np.where(rows["low"].isna(), "circle-open", "circle")},
            error_y={"array": above, "arrayminus": below, "width": 0, "color": colour},
            hovertemplate="×%{y:.2f}",
        )
        traces.append(dots)
    ends = table[["ratio", "low", "high"]].stack().dropna()
    factor = min(max([extremes.CLOSE_WITHIN, *ends, *1 / ends]), WIDEST_FACTOR_SHOWN)
    reach = np.log10(AXIS_MARGIN * factor)
    ratio_axis = {
        "title": "Predicted / observed",
        "type": "log",
        "range": [-reach, reach],
        "tickvals": RATIO_TICKS,
        "ticktext": [f"×{tick:g}" for tick in RATIO_TICKS],
    }
    right = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1, "line": {"color": OBSERVED}}
    chart_layout = {
        "xaxis": {"type": "category", "tickangle": 0},
        "yaxis": ratio_axis,
        "scattermode": "group",
        "scattergap": 0.35,
        "shapes": [right | {"layer": "below"}],
        "hovermode": "closest",
        "legend": SMALL_LEGEND,
    }
    return figure(traces, HEIGHT, chart_layout)


def in_numbers(results: Results, table: pd.DataFrame, model: str) -> Markup:
    """One model's rows, and how the days were chosen."""
    rows = table[table["model"] == model]
    intervals = [_interval(low, high) for low, high in zip(rows["low"], rows["high"], strict=True)]
    columns = [
        Column("kind", "Days", LABELS.__getitem__, words=True),
        Column("days", "Number", text.count),
        Column("predicted", "Predicted fires", text.count),
        Column("observed", "Observed", text.count),
        Column("ratio", "Predicted / observed", text.fixed(2)),
        Column("interval", "95% interval"),
        Column("verdict", "Verdict", text.capitalised, words=True),
    ]
    return markup.table(rows.assign(interval=intervals), columns) + markup.note(_how_chosen(results, set(rows["kind"])))


def _interval(low: float, high: float) -> str:
    if np.isnan(low):
        return text.UNKNOWN
    return f"{low:.2f} to {high:.2f}" if np.isfinite(high) else f"over {low:.2f}"


def _how_chosen(results: Results, kinds: set[str]) -> str:
    sentences = [
        "These are numbers of fires. The other charts count a cell-day once, however many it had.",
        "Days are chosen by the prediction or the weather, never by their fires.",
    ]
    index = zone_weather.danger_index(results.occurrence, results.study)
    if index:
        sentences.append(f"Fire weather is the area’s mean of {text.term_name(index, logged=False)}.")
    if extremes.BEYOND_TRAINING in kinds:
        sentences.append("Beyond training counts only the zones whose weather was worse than on any training day.")
    elif index:
        sentences.append("These results do not keep the range of the training weather. A new build does.")
    sentences.append(
        f"Intervals resample whole weeks, and need {FEWEST_WEEKS}. "
        f"A model holds if its interval includes 1 and stays within a factor of {extremes.CLOSE_WITHIN:g}."
    )
    return " ".join(sentences)
