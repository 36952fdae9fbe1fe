"""Indices of the air's stability, from temperatures and dew points aloft in °C."""

import numpy as np

from firemap.errors import InputError


def stability_indices(aloft: dict[str, np.ndarray], source: str = "weather") -> dict[str, np.ndarray]:
    """Those that the readings allow: K, Total Totals, and the continuous Haines of Mills and McCaw (2010).

    >>> stability_indices({"t850": np.array(20), "t700": np.array(6), "td850": np.array(-1)})["c_haines"].item()
    10.5
    """
    t850, t700, t500, td850, td700 = (aloft.get(name, np.nan) for name in ("t850", "t700", "t500", "td850", "td700"))
    dryness = np.minimum(t850 - td850, 30) / 3 - 1
    indices = {
        "k_index": t850 - t500 + td850 - (t700 - td700),
        "total_totals": t850 + td850 - 2 * t500,
        "c_haines": (t850 - t700) / 2 - 2 + np.minimum(dryness, (dryness + 5) / 2),
    }
    needs = {"k_index": {"t700", "t500", "td700"}, "total_totals": {"t500"}, "c_haines": {"t700"}}
    possible = [name for name in indices if aloft.keys() >= {"t850", "td850", *needs[name]}]
    if aloft and not possible:
        raise InputError(
            f"no stability index follows from {' and '.join(aloft)}. Each needs t850 and td850, with t700 or t500.",
            file=source,
            setting="weather.columns.t850",
            remedy="Name those under [weather], or rename the columns that are not needed.",
            file_remedy="Rename the columns that are not needed.",
        )
    return {name: np.round(indices[name], 6) for name in possible}
