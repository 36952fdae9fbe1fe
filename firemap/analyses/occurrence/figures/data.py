"""The fires that the models were given."""

import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import FIRE_COLOUR
from firemap.analyses.occurrence.results import fits
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, figure

ANY_YEAR = 2001  # for an axis of months and days. Neither it nor the next has a leap day


def fires_by_day(results: Results, cause: str = ALL) -> go.Figure:
    """The mean number of fires on each day of the year, in the training and in the test seasons."""
    table = fits.fires_by_day(results, cause)
    opening_day = table["day"].iloc[0]
    dates = []
    for month_day in table["day"]:
        year = ANY_YEAR if month_day >= opening_day else ANY_YEAR + 1  # a season may run over New Year
        dates.append(f"{year}-{month_day}")
    traces = [
        go.Bar(x=dates, y=table["training"], name="Training seasons", marker={"color": OBSERVED, "line": {"width": 0}}),
        go.Scatter(x=dates, y=table["test"], name="Test seasons", line={"color": FIRE_COLOUR, "width": 1}),
    ]
    chart_layout = {
        "xaxis": {"tickformat": DAY_AND_MONTH, "hoverformat": DAY_AND_MONTH},
        "yaxis": {"title": "Mean fires a day", "hoverformat": ".1f"},
        "bargap": 0,
    }
    return figure(traces, 420, chart_layout)
