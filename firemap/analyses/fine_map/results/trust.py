"""What each cause's map rests on, in words."""

from firemap.analyses.fine_map.summary import Trust
from firemap.language import tr


def rests_on(trust: Trust) -> str:
    """
    >>> rests_on(Trust(fires=900, located_fires=3))
    'stays at the cell, since few fires have an exact position'
    """
    if not trust.sharpens:
        if trust.located_fires < trust.fires / 2:
            return tr("stays at the cell, since few fires have an exact position")
        return tr("stays at the cell, since nothing clearly told where in a cell its fires start")
    layers = ", ".join(map(tr, trust.layers))
    if not layers:
        return tr("rests on earlier fires")
    if trust.history:
        return tr("rests on earlier fires and layers ({layers})", layers=layers)
    return tr("rests on layers ({layers})", layers=layers)
