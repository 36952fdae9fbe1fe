"""The bases, and the aircraft that are at home at each."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import Bases
from firemap.errors import InputError, suggest
from firemap.inputs import values
from firemap.inputs.files import Files
from firemap.inputs.positions import degrees
from firemap.inputs.tables import column_named, read_columns

IsNear = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of the region, for longitudes and latitudes
MOST_BASES = 60
SAME_PLACE_DECIMALS = 3  # of a degree: about 100 m


def read_bases(settings: Bases, files: Files, is_near: IsNear) -> pd.DataFrame:
    """`base`, `lat` and `lon`, in the order of the names."""
    paths = files.find(settings.path, "aircraft.bases.path")
    file = str(paths[0])
    table = read_columns(paths, dict.fromkeys(("lat", "lon")), ["lat", "lon"], "aircraft.bases")
    names = values.text(column_named(table.others, settings.name, file, "aircraft.bases.name"))
    bases = pd.DataFrame({"base": names}).assign(
        lat=degrees(table.rows["lat"], file), lon=degrees(table.rows["lon"], file)
    )
    is_blank = (bases["base"] == "") & bases["lat"].isna()
    bases = bases[~bases.duplicated() & ~is_blank]
    _check(bases, is_near, file)
    return bases.sort_values("base", ignore_index=True)


def _check(bases: pd.DataFrame, is_near: IsNear, file: str) -> None:
    is_far = ~is_near(bases["lon"].to_numpy(), bases["lat"].to_numpy())
    faults = {
        "has no name": bases["base"] == "",
        "is listed twice": bases["base"].str.casefold().duplicated(),
        "is not near the region. Give lat and lon in degrees": is_far,
        "is at the same place as another": bases[["lat", "lon"]].round(SAME_PLACE_DECIMALS).duplicated(),
    }
    for fault, has_fault in faults.items():
        if has_fault.any():
            raise InputError(f"the base {bases['base'][has_fault].iloc[0]!r} {fault}.", file=file)
    if not 1 <= len(bases) <= MOST_BASES:
        raise InputError(f"it has {len(bases):,} bases, and may have from 1 to {MOST_BASES}.", file=file)


def home_fleet(stated: dict[str, int] | None, base_names: list[str], setting: str) -> list[int]:
    """The aircraft at each base: one, unless the study states a fleet."""
    if stated is None:
        return [1] * len(base_names)
    counts = {name.casefold(): 0 for name in base_names}
    for base, count in stated.items():
        folded_name = base.strip().casefold()
        if folded_name not in counts:
            suggestion = suggest(base, base_names)
            raise InputError(
                f"There is no base {base!r}. {suggestion}",
                setting=setting,
                action="Check",
                wording=f"{setting} names no base {base!r}. {suggestion}",
            )
        counts[folded_name] += count
    return list(counts.values())
