"""Zones that no map gives: each cell takes the district, or the like, of the fires in and near it."""

import numpy as np
from scipy import ndimage

from firemap.geography.grid import Grid

NO_ZONE = -1
FIRES_FOR_A_FULL_VOTE = 3  # a cell with more has no more say, so that a busy town does not overrun its neighbours
NEIGHBOURS_SAY = np.array([[0.1, 0.2, 0.1], [0.2, 1, 0.2], [0.1, 0.2, 0.1]])  # on the middle cell
EXCLAVE_SHARE = 0.25  # of a zone's fires. A detached piece with fewer is put down to slips
FEWEST_CELLS = 2  # in a piece
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


def zones_of_cells(grid: Grid, cell_of_fire: np.ndarray, zone_of_fire: np.ndarray) -> np.ndarray:
    """Each cell's zone. Zones are numbered from 0, and one with few fires may get no cell."""
    fires = np.zeros((zone_of_fire.max() + 1, len(grid)))  # zones x cells
    np.add.at(fires, (zone_of_fire, cell_of_fire), 1)
    zone = _spread(_voted(grid, fires), grid.mask)
    is_kept = _in_main_pieces(zone, grid, fires)
    if is_kept.any():
        zone = _spread(np.where(is_kept, zone, NO_ZONE), grid.mask)
    return zone[grid.row, grid.column]


def _voted(grid: Grid, fires: np.ndarray) -> np.ndarray:
    """Rows x columns: the zone of each cell that has fires."""
    all_fires = fires.sum(axis=0)
    votes = fires / np.maximum(all_fires, FIRES_FOR_A_FULL_VOTE)
    support = np.empty_like(votes)
    squares = np.zeros(grid.mask.shape)
    for number, of_zone in enumerate(votes):
        squares[grid.mask] = of_zone
        support[number] = ndimage.convolve(squares, NEIGHBOURS_SAY, mode="constant")[grid.mask]
    zone = np.full(grid.mask.shape, NO_ZONE)
    zone[grid.mask] = np.where(all_fires > 0, support.argmax(axis=0), NO_ZONE)
    return zone


def _spread(zone: np.ndarray, is_cell: np.ndarray) -> np.ndarray:
    """Zones grow over the land, a cell at a time, so they stay in one piece. An island then takes the nearest."""
    zone = zone.copy()
    while True:
        has_zone = zone != NO_ZONE
        _, nearest = ndimage.distance_transform_edt(~has_zone, return_indices=True)
        nearest_zone = zone[tuple(nearest)]
        is_reached = ndimage.binary_dilation(has_zone) & is_cell & ~has_zone
        if not is_reached.any():
            return np.where(is_cell, nearest_zone, NO_ZONE)
        zone[is_reached] = nearest_zone[is_reached]


def _in_main_pieces(zone: np.ndarray, grid: Grid, fires: np.ndarray) -> np.ndarray:
    """Rows x columns: the piece of each zone that has most of its fires, and any other that has many."""
    is_kept = np.zeros(zone.shape, bool)
    for number in np.unique(zone[grid.mask]):
        piece, _ = ndimage.label(zone == number, EIGHT_NEIGHBOURS)
        fires_in_piece = np.bincount(piece[grid.mask], weights=fires[number])
        fires_in_piece[0] = 0  # all that lies outside the zone
        has_many = fires_in_piece >= min(fires_in_piece.max(), EXCLAVE_SHARE * fires[number].sum())
        is_main = has_many & (fires_in_piece > 0) & (np.bincount(piece[grid.mask]) >= FEWEST_CELLS)
        is_kept |= is_main[piece]
    return is_kept
