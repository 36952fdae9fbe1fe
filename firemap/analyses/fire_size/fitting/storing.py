"""Fitting and storing the burned-area models."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.fitting import classic
from firemap.analyses.fire_size.fitting.fires import SizedFires
from firemap.analyses.fire_size.models import continuation_ratio
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.analyses.fire_size.results.stored import ASSESSED, BEFORE, FOLDER, HISTORICAL, QUANTILES
from firemap.analyses.fire_size.settings import FireSize
from firemap.errors import InputError
from firemap.store.arrays import keep_bits
from firemap.store.tables import write_document, write_table

ZERO_MEANS_SMALL = 0.2  # when this share of the sizes is 0, the records have their own line between small and large
FEWEST_EACH_SIDE = 10
COMPACT_BITS = 7


def dividing_size(fires: SizedFires, spec: FireSize) -> float:
    """What the logistic models call large."""
    hectares = fires.hectares[fires.train]
    usual = [0.0] * bool((hectares == 0).mean() >= ZERO_MEANS_SMALL) + [spec.thresholds[0], float(np.median(hectares))]
    for size in usual if spec.large is None else [spec.large]:
        if FEWEST_EACH_SIDE <= (over := int((hectares > size).sum())) <= len(hectares) - FEWEST_EACH_SIDE:
            return size
    raise InputError(
        f"{over:,} of the {len(hectares):,} training fires are over {size:g} ha, and it takes {FEWEST_EACH_SIDE} on "
        "each side to tell large from small. Check the size column, or set burned_area.large."
    )


def build_fire_size(
    fires: SizedFires, spec: FireSize, seed: int, compact: bool, contents: Path, report: Callable[[str], None]
) -> dict[str, Any]:
    """Write the analysis, and return its part of the manifest."""
    (folder := contents / FOLDER).mkdir()
    report("Fitting the burned-area regressions and forests")
    tables = classic.fit_all(fires, large := dividing_size(fires, spec), seed)
    tables["distributions"], chosen = _distributions(fires, spec.thresholds, seed, folder, report)
    shown = fires.assessed[classic.complete_variables(fires).columns].drop(columns="month", errors="ignore")
    records = fires.records.drop(columns=["fold", "season"], errors="ignore")
    tables |= {"fires": records, "variables": shown, "places": fires.places}
    for name, table in tables.items():
        if compact and name in ("fitted", "chances", "distributions", "variables"):
            table = table.apply(lambda own: keep_bits(own, COMPACT_BITS) if own.dtype.kind == "f" else own)
        write_table(table, folder, name)
    return {"large": large, "thresholds": spec.thresholds, "distributions": chosen, "own": list(fires.own)}


def _distributions(
    fires: SizedFires, thresholds: list[float], seed: int, folder: Path, report: Callable[[str], None]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Each model's chances and quantiles for the test fires, and what was chosen for it."""
    train, past = fires.train, fires.hectares[fires.train]
    columns = [*(f"over_{size:g}" for size in thresholds), *(f"quantile_{share:g}" for share in QUANTILES)]
    rates = [((past > size).sum() + 0.5) / (len(past) + 1) for size in thresholds]
    predicted = {HISTORICAL: np.tile([*rates, *np.quantile(past, QUANTILES)], ((~train).sum(), 1))}
    candidates = {
        BEFORE: fires.before,
        INITIAL: fires.assessed.filter([INITIAL]),
        # The finer account of place and date makes the classic models' categories needless.
        ASSESSED: fires.assessed.drop(columns=["X", "Y", "month"] * (not fires.places.empty), errors="ignore"),
    }
    chosen = {}
    for name, variables in candidates.items():
        if variables.columns.empty or (name == ASSESSED and not fires.own):
            continue
        report(f"Fitting the distribution of sizes: {name.replace('_', ' ')}")
        fold = fires.records["fold"].to_numpy()[train]
        fold = fold if len(set(fold)) > 1 else np.arange(len(fold)) % 4
        # The map applies the model from before the fire to every cell and day, for which trees are too slow.
        model, chosen[name] = continuation_ratio.fit(variables[train], past, fold, thresholds, name != BEFORE, seed)
        over = model.exceedance(continuation_ratio.as_values(variables[~train]))
        predicted[name] = np.vstack(
            [over[np.searchsorted(model.rungs, thresholds)], model.quantiles(over, QUANTILES)]
        ).T
        document = {
            "rungs": model.rungs.tolist(),
            "between": model.between.tolist(),
            "terms": list(map(asdict, model.terms)),
        }
        write_document(document, folder, name)
        np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **model.arrays)
    parts = [pd.DataFrame(own, columns=columns, dtype=np.float32).assign(model=name) for name, own in predicted.items()]
    return pd.concat(parts, ignore_index=True), chosen
