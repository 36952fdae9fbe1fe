"""Charts that take plain tables: of fire sizes, of the count and size model, and of aircraft."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.language import tr, units
from firemap.ui import text
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, figure, guide, translucent, vertical_line
from firemap.ui.map.scales import BLUE_TO_RED, FIRE

HEIGHT = 300
LEAST_HEIGHT = 220
GRID_MARGIN = 90  # pixels for a grid's labels
GRID_ROW_HEIGHT = 26
MOST_POINTS = 3000
SMALLEST_CHANCE_SHOWN = 1e-5
SEASON_TICKS = 5

MODEL = "#c9305f"
WARM = "#d55e00"
COOL = "#0072b2"
COLOUR_OF_KIND = {"positive": WARM, "negative": COOL, "unclear": OBSERVED}


def plot(traces: list[Any], x: dict[str, Any], y: dict[str, Any], height: int = HEIGHT, **layout: Any) -> go.Figure:
    """`x` and `y` are plotly's settings for the axes. There is a legend only if it would have several entries."""
    in_legend = [trace for trace in traces if trace.name is not None and trace.showlegend is not False]
    usual_layout = {"xaxis": x, "yaxis": y, "hovermode": "closest", "showlegend": len(in_legend) > 1}
    return figure(traces, height, usual_layout | layout)


def _labels(values: Iterable[object]) -> list[str]:
    return [text.escape(str(value)) for value in values]


def exceedance(table: pd.DataFrame) -> go.Figure:
    """One fire's chance of passing each size, beside the share of past fires that did."""
    table = table[table["over_ha"] > 0]
    sizes = [units.rounded(size_ha, "ha") for size_ha in table["over_ha"]]

    def line(column: str, name: str, colour: str) -> go.Scatter:
        return go.Scatter(
            x=sizes, y=table[column], name=text.escape(name), mode="lines+markers", line={"color": colour}
        )

    traces = [line("chance", tr("This fire"), MODEL), line("historical", tr("All training fires"), OBSERVED)]
    lowest_chance = max(table[["chance", "historical"]].min(axis=None), SMALLEST_CHANCE_SHOWN)
    x_axis = {"type": "log", "title": text.escape(text.titled(tr("Final size"), "ha")), "dtick": 1, "tickformat": ",~r"}
    y_axis = {
        "type": "log",
        "title": text.escape(tr("Chance of a larger fire")),
        "dtick": 1,
        "tickformat": "~%",
        "hoverformat": ".2~p",
        "range": [np.log10(lowest_chance) - 0.1, 0.05],  # in powers of ten, with a margin at each end
    }
    return plot(traces, x_axis, y_axis, height=380, hovermode="x unified")


def histogram(rows: pd.DataFrame, title: str) -> go.Figure:
    middles = (rows["low"] + rows["high"]) / 2
    bars = go.Bar(x=middles, y=rows["fires"], marker={"color": OBSERVED})
    return plot([bars], {"title": text.escape(title)}, {"title": "Fires"}, bargap=0.05)


def by_group(rows: pd.DataFrame) -> go.Figure:
    """Each group's number of fires as a bar, and their mean size as a line on a second axis."""
    size_title = "Mean ln(1 + ha)"
    traces = [
        go.Bar(x=rows["group"], y=rows["fires"], name="Fires", marker={"color": OBSERVED}),
        go.Scatter(x=rows["group"], y=rows["mean_log_area"], name=size_title, yaxis="y2", line={"color": MODEL}),
    ]
    size_axis = {
        "title": size_title,
        "overlaying": "y",
        "side": "right",
        "showgrid": False,
        "rangemode": "tozero",
        "tickmode": "auto",
    }
    return plot(traces, {}, {"title": "Fires"}, yaxis2=size_axis)


def grid(table: pd.DataFrame, form: str, diverging: bool = False, titles: tuple[str, str] = ("", "")) -> go.Figure:
    """A table of coloured numbers, written in the format `form`. If `diverging`, they run from -1 to 1."""
    colours = {"colorscale": BLUE_TO_RED, "zmin": -1, "zmax": 1} if diverging else {"colorscale": FIRE}
    written = table.map(lambda value: "" if pd.isna(value) else format(value, form))
    cells = go.Heatmap(
        z=table.to_numpy(float),
        x=_labels(table.columns),
        y=_labels(table.index),
        text=written.to_numpy(),
        texttemplate="%{text}",
        hoverinfo="x+y+text",
        showscale=False,
        xgap=1,
        ygap=1,
        **colours,
    )
    x_title, y_title = titles
    x_axis = {"type": "category", "showgrid": False, "title": x_title}
    y_axis = {"type": "category", "showgrid": False, "title": y_title, "autorange": "reversed"}
    return plot([cells], x_axis, y_axis, height=max(HEIGHT, GRID_MARGIN + GRID_ROW_HEIGHT * len(table)))


def points(x: pd.Series, y: pd.Series, titles: tuple[str, str], line: tuple[float, float]) -> go.Figure:
    """`line` is the intercept and slope of a guide. Many points are thinned evenly, keeping the extremes."""
    by_height = np.argsort(y.to_numpy())
    even_ranks = np.unique(np.linspace(0, len(by_height) - 1, MOST_POINTS).astype(int))
    kept = by_height[even_ranks]
    marker = {"color": MODEL, "opacity": 0.35, "size": 5}
    dots = go.Scatter(x=x.iloc[kept].round(3), y=y.iloc[kept].round(3), mode="markers", marker=marker)

    intercept, slope = line
    ends = np.array([x.min(), x.max()])
    x_title, y_title = titles
    traces = [guide(ends, intercept + slope * ends), dots]
    return plot(traces, {"title": x_title, "zeroline": False}, {"title": y_title, "zeroline": False})


def curve(x: pd.Series, y: pd.Series, titles: tuple[str, str]) -> go.Figure:
    x_title, y_title = titles
    return plot([go.Scatter(x=x, y=y, line={"color": MODEL})], {"title": x_title}, {"title": y_title}, height=220)


def intervals(rows: pd.DataFrame, along: str, y: dict[str, Any], height: int = 190) -> go.Figure:
    """Means with their 90% intervals, coloured by the side of 0 where `rows` has a kind."""
    rows = rows.assign(kind=rows.get("kind", "unclear")).dropna(subset="mean")
    traces = [_intervals_of_kind(of_kind, along, str(kind)) for kind, of_kind in rows.groupby("kind")]
    x_axis: dict[str, Any] = {"showgrid": False}
    if along == "season":
        x_axis |= {"dtick": max(1, rows[along].nunique() // SEASON_TICKS), "tickformat": "d"}
    return plot(traces, x_axis, {"zerolinecolor": OBSERVED, **y}, height)


def _intervals_of_kind(rows: pd.DataFrame, along: str, kind: str) -> go.Scatter:
    colour = COLOUR_OF_KIND[kind]
    above = rows["upper"] - rows["mean"]
    below = rows["mean"] - rows["lower"]
    return go.Scatter(
        x=rows[along] if along == "season" else _labels(rows[along]),
        y=rows["mean"],
        mode="markers",
        marker={"color": colour, "size": 8, "symbol": "circle-open" if kind == "unclear" else "circle"},
        error_y={"array": above, "arrayminus": below, "width": 0, "color": colour},
        customdata=rows[["lower", "upper"]],
        hovertemplate="%{x}: %{y:.2f} (%{customdata[0]:.2f} to %{customdata[1]:.2f})<extra></extra>",
    )


def estimates(
    rows: pd.DataFrame, column: str, names: list[str], colours: list[str], x: dict[str, Any], no_skill: float = 0
) -> go.Figure:
    """A named dot for each row, with a bar from `COLUMN_low` to `COLUMN_high`, and a line at `no_skill`."""
    values = rows[column]
    above = rows[f"{column}_high"] - values
    below = values - rows[f"{column}_low"]
    dots = go.Scatter(
        x=values,
        y=_labels(names),
        mode="markers",
        marker={"color": colours, "size": 11},
        error_x={"array": above, "arrayminus": below, "width": 0, "color": OBSERVED},
        hoverinfo="x+y",
    )
    y_axis = {"type": "category", "range": [len(rows) - 0.5, -0.5], "showgrid": False}
    height = max(LEAST_HEIGHT, GRID_MARGIN + GRID_ROW_HEIGHT * len(rows))
    return plot([dots], {"zeroline": False, **x}, y_axis, height, shapes=[vertical_line(no_skill) | {"layer": "below"}])


def band(rows: pd.DataFrame, names: tuple[str, str, str], title: str, observed: bool = False) -> go.Figure:
    """A line by date within its 90% range. `names` are the columns of the line, the low end and the high end."""
    middle, low, high = names
    dates = rows["date"].dt.strftime("%Y-%m-%d")
    edge = {"x": dates, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = []
    if observed:
        traces.append(go.Bar(x=dates, y=rows["observed"], name="Observed", marker={"color": OBSERVED}))
    traces += [
        go.Scatter(y=rows[low], showlegend=False, **edge),
        go.Scatter(y=rows[high], name="90% range", fill="tonexty", fillcolor=translucent(MODEL), **edge),
        go.Scatter(x=dates, y=rows[middle], name="Model", line={"color": MODEL, "width": 1.5}),
    ]
    return plot(traces, {"tickformat": DAY_AND_MONTH}, {"title": title}, hovermode="x unified", bargap=0)


def heaping(rows: pd.DataFrame) -> go.Figure:
    """The fires recorded at each size, against what the model expects with and without rounding."""
    rows = rows[rows[["observed", "expected"]].sum(axis=1) > 0]
    sizes = rows["size_ha"]
    traces = [
        go.Bar(x=sizes, y=rows["observed"], name="Recorded", marker={"color": OBSERVED}),
        go.Scatter(x=sizes, y=rows["expected"], name="Model", mode="markers", marker={"color": MODEL}),
        go.Scatter(x=sizes, y=rows["without_heaping"], name="If nobody heaped", line={"color": COOL}),
    ]
    y_axis = {"title": "Fires", "type": "log", "dtick": 1}
    return plot(traces, {"title": "Recorded size (ha)"}, y_axis, hovermode="x unified")
