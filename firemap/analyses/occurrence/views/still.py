"""One day's map as an SVG drawing, for print."""

import numpy as np
import shapely
from pyproj import Transformer

from firemap import names
from firemap.analyses.occurrence.results import days
from firemap.analyses.occurrence.views import pictures
from firemap.exports import gis
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales

SIDE = 1000  # the drawing's longer side
STROKES = {
    "lakes": 'fill="#bcdcf2" stroke="#6b9fc4" stroke-width="1"',
    "rivers": 'fill="none" stroke="#5b97c4" stroke-width="1.2"',
    "roads": 'fill="none" stroke="#4d4238" stroke-width="1.6" stroke-dasharray="7 4"',
    "zones": 'fill="none" stroke="#2b3138" stroke-width="1.8"',
    "boundary": 'fill="none" stroke="#2b3138" stroke-width="2.2"',
}
HATCH = (
    '<pattern id="none" width="12" height="12" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">'
    '<path d="M0 0h12v12H0z" fill="#dfe1e4"/><path d="M0 0h4v12H0z" fill="#9aa0a8"/></pattern>'
)
MOST_TOWNS = 14


def still_map(results: Results, day: int, model: str, cause: str) -> str:
    """With its legend, and the day's fires if any are known."""
    squares, outlines = gis.squares(results), results.document("outlines")
    west, south, east, north = squares.total_bounds
    scale = SIDE / max(east - west, north - south)
    projection = Transformer.from_crs(4326, squares.crs, always_xy=True)

    def placed(points: list | np.ndarray) -> np.ndarray:
        """From rows of (lat, lon)."""
        x, y = projection.transform(*np.reshape(points, (-1, 2)).T[::-1])
        return np.column_stack([x - west, north - y]) * scale

    left, _, right, top = (shapely.bounds(squares.to_numpy()) - [west, 0, west, north]).T * scale
    classes, size = (
        days.class_of(results, results.probability(model, cause, slice(day, day + 1))[0]),
        right[0] - left[0],
    )
    parts = [HATCH]
    for name, colour in zip((*names.CLASS_NAMES, days.NO_DATA), (*scales.FIRE, "url(#none)"), strict=True):
        corners = zip(left[classes == name], -top[classes == name], strict=True)
        steps = "".join(f"M{x:.1f} {y:.1f}h{size:.2f}v{size:.2f}h-{size:.2f}z" for x, y in corners)
        parts.append(f'<path d="{steps}" fill="{colour}" stroke="{colour}" stroke-width=".4"/>')
    for name, stroke in STROKES.items():
        steps = "".join("M" + " ".join(f"{x:.0f},{y:.0f}" for x, y in placed(line)) for line in _lines(outlines[name]))
        parts.append(f'<path d="{steps}" {stroke}/>')
    labelled = np.empty((0, 2))
    for lat, lon, name in outlines["towns"]:
        ((x, y),) = point = placed([lat, lon])
        if len(labelled) < MOST_TOWNS and not (np.abs(labelled - point) < [230, 45]).all(axis=1).any():
            labelled, shift = np.vstack([labelled, point]), -12 if x > 0.75 * (east - west) * scale else 12
            parts.append(
                f'<path d="M{x - 5:.0f} {y - 5:.0f}h10v10h-10z"/><text x="{x + shift:.0f}" y="{y + 8:.0f}" '
                f'text-anchor="{"end" if shift < 0 else "start"}" font-size="25" font-weight="600" stroke="#fff" '
                f'stroke-width="6" stroke-linejoin="round" paint-order="stroke">{text.escape(name)}</text>'
            )
    fires = placed(days.fires_of(results, slice(day, day + 1), cause)[["lat", "lon"]].to_numpy(float))
    parts += [
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="9" fill="#10357f" stroke="#fff" stroke-width="3"/>' for x, y in fires
    ]
    title = pictures.chance_title(results.study, model, cause)
    legend = scales.classes(tuple(results.occurrence.legend), ()).legend(title, "Fire" * bool(len(fires)))
    box = f"0 0 {(east - west) * scale:.0f} {(north - south) * scale:.0f}"
    return f'<svg viewBox="{box}" role="img" aria-label="{text.escape(title)}">{"".join(parts)}</svg>{legend}'


def _lines(nested: list) -> list[list]:
    """The lists of points in lines or in polygons' rings."""
    if not nested or not isinstance(nested[0][0], list):
        return [nested] * bool(nested)
    return [line for own in nested for line in _lines(own)]
