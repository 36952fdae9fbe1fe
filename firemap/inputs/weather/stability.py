"""Indices of the air's stability, from temperatures and dew points aloft in °C."""

import numpy as np

from firemap.errors import InputError

# The readings that each index needs besides t850 and td850
NEEDS = {"k_index": {"t700", "t500", "td700"}, "total_totals": {"t500"}, "c_haines": {"t700"}}
MOST_DEPRESSION_C = 30  # of the dew point at 850 hPa
MOISTURE_TERM_HALVED_ABOVE = 5


def stability_indices(aloft: dict[str, np.ndarray], source: str = "weather") -> dict[str, np.ndarray]:
    """Those that the readings allow: K, Total Totals, and the continuous Haines of Mills and McCaw (2010).

    >>> stability_indices({"t850": np.array(20), "t700": np.array(6), "td850": np.array(-1)})["c_haines"].item()
    10.5
    """
    possible = [name for name, needs in NEEDS.items() if aloft.keys() >= {"t850", "td850", *needs}]
    if aloft and not possible:
        raise InputError(
            f"no stability index follows from {' and '.join(aloft)}. Each needs t850 and td850, with t700 or t500.",
            file=source,
            setting="weather.columns.t850",
            remedy="Name those under [weather], or rename the columns that are not needed.",
            file_remedy="Rename the columns that are not needed.",
        )
    indices = {}
    if "k_index" in possible:
        depression_700 = aloft["t700"] - aloft["td700"]
        indices["k_index"] = aloft["t850"] - aloft["t500"] + aloft["td850"] - depression_700
    if "total_totals" in possible:
        indices["total_totals"] = aloft["t850"] + aloft["td850"] - 2 * aloft["t500"]
    if "c_haines" in possible:
        indices["c_haines"] = _continuous_haines(aloft["t850"], aloft["t700"], aloft["td850"])
    return {name: np.round(index, 6) for name, index in indices.items()}


def _continuous_haines(t850: np.ndarray, t700: np.ndarray, td850: np.ndarray) -> np.ndarray:
    stability_term = (t850 - t700) / 2 - 2
    moisture_term = np.minimum(t850 - td850, MOST_DEPRESSION_C) / 3 - 1
    return stability_term + np.minimum(moisture_term, (moisture_term + MOISTURE_TERM_HALVED_ABOVE) / 2)
