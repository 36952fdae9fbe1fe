"""The smooth terms' bases and penalties."""

import numpy as np
from scipy import linalg


def spline(
    values: np.ndarray, limits: tuple[float, float], size: int, cyclic: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """pygam's P-spline, rotated so that its penalty is diagonal and its first column is constant."""
    import pygam

    term = pygam.s(0, n_splines=size, lam=1.0, basis="cp" if cyclic else "ps", edge_knots=list(limits))
    if cyclic:  # pygam 0.12 wraps its periodic penalty wrongly, so that even a flat curve is penalised
        second_difference = linalg.circulant(np.r_[1.0, -2, 1, np.zeros(size - 3)])
        penalty = second_difference.T @ second_difference
    else:
        penalty = term.build_penalties().toarray()
    varying = linalg.null_space(np.ones((1, size)))
    roughness, directions = linalg.eigh(varying.T @ penalty @ varying)
    rotation = np.column_stack([np.full(size, size**-0.5), varying @ directions])
    distinct, position = np.unique(values, return_inverse=True)
    basis = term.build_columns(distinct[:, None]) @ rotation
    return basis[position], np.r_[0, np.where(roughness > 1e-10, roughness, 0)]
