"""The smooth terms' bases and penalties."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

SMALLEST_ROUGHNESS = 1e-10  # less is the rounding error of a direction that has no penalty


class Spline(NamedTuple):
    basis: np.ndarray  # values x splines
    roughness: np.ndarray  # by spline: the diagonal of the penalty


def spline(values: np.ndarray, limits: tuple[float, float], size: int, cyclic: bool = False) -> Spline:
    """pygam's P-spline, rotated so that its penalty is diagonal and its first column is constant."""
    import pygam

    term = pygam.s(0, n_splines=size, lam=1.0, basis="cp" if cyclic else "ps", edge_knots=list(limits))
    penalty = _cyclic_penalty(size) if cyclic else term.build_penalties().toarray()
    varying = linalg.null_space(np.ones((1, size)))
    roughness, directions = linalg.eigh(varying.T @ penalty @ varying)
    constant = np.full(size, size**-0.5)
    rotation = np.column_stack([constant, varying @ directions])

    distinct, position = np.unique(values, return_inverse=True)
    basis = term.build_columns(distinct[:, None]) @ rotation
    roughness = np.where(roughness > SMALLEST_ROUGHNESS, roughness, 0)
    return Spline(basis[position], np.r_[0, roughness])


def _cyclic_penalty(size: int) -> np.ndarray:
    """Squared second differences around a circle. pygam 0.12 wraps them wrongly, and penalises even a flat curve."""
    second_difference = linalg.circulant(np.r_[1.0, -2, 1, np.zeros(size - 3)])
    return second_difference.T @ second_difference
