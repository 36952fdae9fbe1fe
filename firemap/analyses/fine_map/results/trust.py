"""What each cause's map rests on, in words."""

from firemap.analyses.fine_map.summary import Trust


def rests_on(trust: Trust) -> str:
    """
    >>> rests_on(Trust(fires=900, located_fires=3))
    'stays at the cell, since few fires have an exact position'
    """
    if trust.sharpens:
        sources = ["earlier fires"] if trust.history else []
        if trust.layers:
            sources.append(f"layers ({', '.join(trust.layers)})")
        return f"rests on {' and '.join(sources)}"
    if trust.located_fires < trust.fires / 2:
        return "stays at the cell, since few fires have an exact position"
    return "stays at the cell, since nothing clearly told where in a cell its fires start"
