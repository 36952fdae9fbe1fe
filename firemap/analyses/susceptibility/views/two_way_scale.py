"""The colours and legend of the map of belief against evidence."""

import numpy as np

from firemap.analyses.susceptibility.results import two_way as belief_and_evidence
from firemap.language import mark, tr
from firemap.ui import text
from firemap.ui.map.scales import Scale
from firemap.ui.templating import render

# In the order of `results.two_way`.
BELIEFS = (mark("Low belief"), mark("Middling belief"), mark("High belief"))
EVIDENCE = belief_and_evidence.EVIDENCE


def two_way(breaks: belief_and_evidence.Breaks) -> Scale:
    """A column for each third of belief, and a row for each grade of evidence."""
    colours = list(belief_and_evidence.COLOURS)
    labels = [f"{tr(belief)}, {tr(evidence)}" for evidence in EVIDENCE for belief in BELIEFS]
    firm, fair = (text.significant(limit, 3) for limit in breaks.relative_spread)
    grades = (
        tr("Firm: relative spread ≤ {limit}, or surely low", limit=firm),
        tr("Fair: ≤ {limit}, or near it and surely high", limit=fair),
        tr("Thin: > {limit}", limit=fair),
        tr("Hardly seen"),
    )
    keys = render(
        "analyses/susceptibility/views/templates/two_way.html",
        belief_breaks=text.listed(text.significant(limit, 3) for limit in breaks.belief),
        squares=zip(colours, labels, strict=True),
        grades=grades,
    )
    return Scale(np.arange(1.0, len(colours)), colours, labels, keys)
