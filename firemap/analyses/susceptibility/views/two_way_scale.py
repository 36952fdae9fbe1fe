"""The colours and legend of the map of belief against evidence."""

import numpy as np

from firemap.analyses.susceptibility.results import two_way as belief_and_evidence
from firemap.ui import text
from firemap.ui.map.scales import Scale


def two_way(breaks: belief_and_evidence.Breaks) -> Scale:
    """A column for each third of belief, and a row for each grade of evidence."""
    colours = list(belief_and_evidence.COLOURS)
    labels = list(belief_and_evidence.CLASS_NAMES)
    squares = "".join(
        f'<i style="background:{colour}" title="{label}"></i>' for colour, label in zip(colours, labels, strict=True)
    )
    firm, fair = (text.significant(limit, 3) for limit in breaks.relative_spread)
    rows = (
        f"Firm: relative spread ≤ {firm}, or surely low",
        f"Fair: ≤ {fair}, or near it and surely high",
        f"Thin: > {fair}",
        "Hardly seen",
    )
    words = "".join(f'<span style="line-height:calc(1.1rem + 1px)">{text.escape(row)}</span>' for row in rows)
    low, middling = (text.significant(limit, 3) for limit in breaks.belief)
    columns = f"<span>→ more belief</span><small>Thirds, cut at<br>{low} and {middling}</small>"
    keys = f'<div class="two-way"><p>{columns}</p><div>{squares}</div><p style="text-align:left">{words}</p></div>'
    return Scale(np.arange(1.0, len(colours)), colours, labels, keys)
