"""Charts that take plain tables: of fire sizes, of the joint model, and of aircraft."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.ui import text
from firemap.ui.charts import OBSERVED, draw, translucent
from firemap.ui.map.scales import BLUE_TO_RED, FIRE

HEIGHT = 300
MOST_POINTS = 3000
MODEL, WARM, COOL = "#c9305f", "#d55e00", "#0072b2"
KINDS = {"positive": WARM, "negative": COOL, "unclear": OBSERVED}


def plot(
    traces: list[Any], key: str, x: dict[str, Any], y: dict[str, Any], height: int = HEIGHT, **layout: Any
) -> None:
    shown = sum(trace.name is not None and trace.showlegend is not False for trace in traces) > 1
    draw(traces, key, height, {"xaxis": x, "yaxis": y, "hovermode": "closest", "showlegend": shown, **layout})


def _names(values: Any) -> list[str]:
    return [text.escape(str(value)) for value in values]


def guide(x: Any, y: Any) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="lines", line={"color": OBSERVED, "width": 1}, showlegend=False, hoverinfo="skip")


def exceedance(table: pd.DataFrame) -> None:
    table = table[table["over_ha"] > 0]
    traces = [
        go.Scatter(x=table["over_ha"], y=table[column], name=name, mode="lines+markers", line={"color": colour})
        for column, name, colour in (("chance", "This fire", MODEL), ("historical", "All training fires", OBSERVED))
    ]
    lowest = np.log10(max(table[["chance", "historical"]].min(axis=None), 1e-5))
    x = {"type": "log", "title": "Final size (ha)", "dtick": 1, "tickformat": ",~r"}
    y = {"type": "log", "title": "Chance of a larger fire", "dtick": 1, "tickformat": "~%", "hoverformat": ".2~p"}
    plot(traces, "exceedance", x, y | {"range": [lowest - 0.1, 0.05]}, 380, hovermode="x unified")


def histogram(rows: pd.DataFrame, key: str, title: str) -> None:
    bars = go.Bar(x=(rows["low"] + rows["high"]) / 2, y=rows["fires"], marker={"color": OBSERVED})
    plot([bars], key, {"title": text.escape(title)}, {"title": "Fires"}, bargap=0.05)


def by_group(rows: pd.DataFrame, key: str) -> None:
    traces = [
        go.Bar(x=rows["group"], y=rows["fires"], name="Fires", marker={"color": OBSERVED}),
        go.Scatter(x=rows["group"], y=rows["mean_log_area"], name="Mean ln(1 + ha)", yaxis="y2", line={"color": MODEL}),
    ]
    second = {"overlaying": "y", "side": "right", "showgrid": False, "rangemode": "tozero", "tickmode": "auto"}
    plot(traces, key, {}, {"title": "Fires"}, yaxis2=second | {"title": "Mean ln(1 + ha)"})


def grid(table: pd.DataFrame, key: str, form: str, diverging: bool = False, titles: tuple[str, str] = ("", "")) -> None:
    colours = {"colorscale": BLUE_TO_RED, "zmin": -1, "zmax": 1} if diverging else {"colorscale": FIRE}
    words = table.map(lambda value: "" if pd.isna(value) else format(value, form)).to_numpy()
    look = {"text": words, "texttemplate": "%{text}", "showscale": False, "xgap": 1, "ygap": 1, "hoverinfo": "x+y+text"}
    cells = go.Heatmap(z=table.to_numpy(float), x=_names(table.columns), y=_names(table.index), **colours, **look)
    x, y = ({"type": "category", "showgrid": False, "title": title} for title in titles)
    plot([cells], key, x, y | {"autorange": "reversed"}, max(HEIGHT, 90 + 26 * len(table)))


def points(x: pd.Series, y: pd.Series, key: str, titles: tuple[str, str], line: tuple[float, float]) -> None:
    """`line` is the intercept and slope of a guide. Many points are thinned evenly, keeping the extremes."""
    order = np.argsort(y.to_numpy())
    kept = order[np.unique(np.linspace(0, len(order) - 1, MOST_POINTS).astype(int))]
    across, up = ({"title": title, "zeroline": False} for title in titles)
    ends, marker = np.array([x.min(), x.max()]), {"color": MODEL, "opacity": 0.35, "size": 5}
    dots = go.Scatter(x=x.iloc[kept].round(3), y=y.iloc[kept].round(3), mode="markers", marker=marker)
    plot([guide(ends, line[0] + line[1] * ends), dots], key, across, up)


def curve(x: pd.Series, y: pd.Series, key: str, titles: tuple[str, str]) -> None:
    plot([go.Scatter(x=x, y=y, line={"color": MODEL})], key, {"title": titles[0]}, {"title": titles[1]}, 220)


def intervals(rows: pd.DataFrame, along: str, key: str, y: dict[str, Any], height: int = 190) -> None:
    """Means with their 90% intervals, coloured by the side of 0 where `rows` has a kind."""
    rows = rows.assign(kind=rows.get("kind", "unclear")).dropna(subset="mean")
    traces = [
        go.Scatter(
            x=own[along] if along == "season" else _names(own[along]),
            y=own["mean"],
            mode="markers",
            marker={"color": KINDS[str(kind)], "size": 8, "symbol": "circle-open" if kind == "unclear" else "circle"},
            error_y={"array": own["upper"] - own["mean"], "arrayminus": own["mean"] - own["lower"], "width": 0},
            customdata=own[["lower", "upper"]],
            hovertemplate="%{x}: %{y:.2f} (%{customdata[0]:.2f} to %{customdata[1]:.2f})<extra></extra>",
        ).update(error_y_color=KINDS[str(kind)])
        for kind, own in rows.groupby("kind")
    ]
    step = {"dtick": max(1, rows[along].nunique() // 5), "tickformat": "d"} if along == "season" else {}
    plot(traces, key, {"showgrid": False, **step}, {"zerolinecolor": OBSERVED, **y}, height)


def band(rows: pd.DataFrame, names: tuple[str, str, str], key: str, title: str, observed: bool = False) -> None:
    dates, (middle, low, high) = rows["date"].dt.strftime("%Y-%m-%d"), names
    edge = {"x": dates, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        *[go.Bar(x=dates, y=rows["observed"], name="Observed", marker={"color": OBSERVED})] * observed,
        go.Scatter(y=rows[low], showlegend=False, **edge),
        go.Scatter(y=rows[high], name="90% range", fill="tonexty", fillcolor=translucent(MODEL), **edge),
        go.Scatter(x=dates, y=rows[middle], name="Model", line={"color": MODEL, "width": 1.5}),
    ]
    plot(traces, key, {"tickformat": "%e %b"}, {"title": title}, hovermode="x unified", bargap=0)


def heaping(rows: pd.DataFrame) -> None:
    rows = rows[rows[["observed", "expected"]].sum(axis=1) > 0]
    traces = [
        go.Bar(x=rows["size_ha"], y=rows["observed"], name="Recorded", marker={"color": OBSERVED}),
        go.Scatter(x=rows["size_ha"], y=rows["expected"], name="Model", mode="markers", marker={"color": MODEL}),
        go.Scatter(x=rows["size_ha"], y=rows["without_heaping"], name="If nobody heaped", line={"color": COOL}),
    ]
    y = {"title": "Fires", "type": "log", "dtick": 1}
    plot(traces, "heaping", {"title": "Recorded size (ha)"}, y, hovermode="x unified")
