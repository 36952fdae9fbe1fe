"""The evidence of each class of each factor."""

from collections.abc import Collection

import pandas as pd

from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.maps import Maps


def class_table(maps: Maps, factor_names: Collection[str]) -> pd.DataFrame:
    """A row per factor and class, in the study's order, with its counts and masses."""
    tables = [_classes_of(maps, name) for name in maps.stored.factor_names if name in factor_names]
    return pd.concat(tables, ignore_index=True)


def _classes_of(maps: Maps, name: str) -> pd.DataFrame:
    counts = maps.stored.counts(maps.cause, name)
    masses, is_rescaled = maps.class_masses(name)
    return pd.DataFrame(
        {
            "cause": maps.cause,
            "layer": name,
            "class": maps.stored.factors[name].class_names,
            "pixels": counts.pixels,
            "with_fire": counts.with_fire,
            **{mass: getattr(masses, mass) for mass in MASSES},
            "rescaled": is_rescaled,
        }
    )
