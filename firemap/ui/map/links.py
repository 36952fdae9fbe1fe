"""The part of a map's address that says where it looks. A published briefing links to it, with no page open."""

from firemap.store.results import Results

CELLS = "cell_grid"  # the stored document of the grid of cells
VIEW = "at"  # in the address: the latitude and longitude of the middle, and the zoom
SPOT = "spot"  # in the address: the latitude and longitude of a place to ring, and any name that it was found by


def address_of(results: Results, lat: float, lon: float, zoom: float) -> dict[str, str]:
    """The choices that open the map of cells on a place, and ring it."""
    (_, west), _ = results.document(CELLS)["meshBounds"]
    place = f"{lat:.5f},{(lon - west) % 360 + west:.5f}"  # on the map's side of the 180th meridian
    return {VIEW: f"{place},{zoom:.2f}", SPOT: place}
