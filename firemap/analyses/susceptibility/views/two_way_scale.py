"""The colours and legend of the map of belief against evidence."""

import numpy as np

from firemap.analyses.susceptibility.results import two_way as belief_and_evidence
from firemap.ui import text
from firemap.ui.map.scales import Scale
from firemap.ui.templating import render


def two_way(breaks: belief_and_evidence.Breaks) -> Scale:
    """A column for each third of belief, and a row for each grade of evidence."""
    colours = list(belief_and_evidence.COLOURS)
    labels = list(belief_and_evidence.CLASS_NAMES)
    firm, fair = (text.significant(limit, 3) for limit in breaks.relative_spread)
    grades = (
        f"Firm: relative spread ≤ {firm}, or surely low",
        f"Fair: ≤ {fair}, or near it and surely high",
        f"Thin: > {fair}",
        "Hardly seen",
    )
    keys = render(
        "analyses/susceptibility/views/templates/two_way.html",
        belief_breaks=[text.significant(limit, 3) for limit in breaks.belief],
        squares=zip(colours, labels, strict=True),
        grades=grades,
    )
    return Scale(np.arange(1.0, len(colours)), colours, labels, keys)
