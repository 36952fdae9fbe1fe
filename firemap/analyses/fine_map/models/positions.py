"""How far each fire's position can be believed.

Records often put a fire at the centre of its commune or map square. Such a position predicts later ones of its kind
very well, and says nothing of where fires start. It shows itself in two ways: round coordinates, and piles of fires
on one point with empty land around it.
"""

import numpy as np
import pandas as pd
import scipy  # loads `spatial` on first use, which keeps it out of the dashboard's start

KM_A_DEGREE = 111.2
ROUNDING_STEPS = (0.01, 1 / 60, 0.05, 0.1)  # degrees, the finest first
ROUNDING_TOLERANCE = 4e-5  # degrees: a minute of arc may be written with four decimals
COARSEST_ROUNDING_KM = 1.2  # that still tells pixels apart
PILE_KM = 0.12  # wide enough for publishers who shift each snapped position a little
AROUND_KM = 0.6
AROUND_STEPS = 2  # for a rounded position, if that reaches further
RUN = 200  # fires of a cause in a row, by which the habits of their time are judged
SNAPPED_SHARE = 0.35  # of a run. Beyond it, a lone fire is just the only one of its commune


def rounding_km(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The north-south step of the coarsest lattice that each position lies on, or 0.

    >>> rounding_km(np.array([-120.37, -120.3712]), np.array([51.03, 51.0345])).round(1).tolist()
    [1.1, 0.0]
    """
    degrees = np.column_stack([lon, lat])
    step_km = np.zeros(len(degrees))
    for step in ROUNDING_STEPS:
        off_lattice = np.abs(degrees - step * np.round(degrees / step))
        step_km[(off_lattice < ROUNDING_TOLERANCE).all(axis=1)] = step * KM_A_DEGREE
    return step_km


def credence(
    points_km: np.ndarray, step_km: np.ndarray, cause: np.ndarray, record_km: np.ndarray, is_in_record: bool
) -> np.ndarray:
    """What each fire counts for: 1 if it is well located, 0 if it is snapped, and 1/n in a chance pile of n.

    The fires are in order of time, and are compared with a `record` of fires. Unless they are that record, no fire's
    credence depends on a later one.
    """
    if not len(points_km):
        return np.zeros(0)
    tree = scipy.spatial.KDTree(record_km)
    near = tree.query_ball_point(points_km, PILE_KM, return_length=True)
    reach_km = np.maximum(AROUND_KM, AROUND_STEPS * np.minimum(step_km, COARSEST_ROUNDING_KM))
    around = tree.query_ball_point(points_km, reach_km, return_length=True) - near
    others_on_point = near - 1 if is_in_record else near
    is_piled = others_on_point > around
    is_coarse = step_km > COARSEST_ROUNDING_KM

    runs = pd.Series(is_piled | is_coarse).groupby(cause).rolling(RUN, min_periods=1, center=is_in_record)
    share_in_run = runs.mean().droplevel(0).sort_index().to_numpy()
    is_snapped = is_coarse | (share_in_run > SNAPPED_SHARE)
    weight = np.where(is_piled, 1 / (1 + others_on_point), 1)
    return np.where(is_snapped, 0, weight)
