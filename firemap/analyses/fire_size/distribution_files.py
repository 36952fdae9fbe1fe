"""A distribution as it is stored: a JSON document and an archive of arrays, whose names are fixed."""

from pathlib import Path

import numpy as np

from firemap.analyses.fire_size.distribution import BoostedTrees, Coefficients, Distribution, Fallback, Term
from firemap.analyses.fire_size.level import Surprises
from firemap.analyses.fire_size.summary import DistributionTuning, FireSizeSummary
from firemap.store.results import Results
from firemap.store.summaries import Stored
from firemap.store.tables import write_document


class _Document(Stored):
    rungs: list[float]  # the thresholds
    between: list[list[float]]
    terms: list[Term]
    rises_with_initial_size: bool = False


def write_distribution(model: Distribution, folder: Path, name: str) -> None:
    document = _Document(
        rungs=model.thresholds.tolist(),
        between=model.sizes_between.tolist(),
        terms=model.terms,
        rises_with_initial_size=model.rises_with_initial_size,
    )
    write_document(document.as_json(), folder, name)
    arrays = {
        "rungs": model.coefficients.intercepts,
        "gaps": model.coefficients.gap_effects,
        "levels": model.coefficients.curves,
        "slopes": model.coefficients.tilts,
    }
    if model.trees:
        arrays |= {
            "splits": model.trees.splits,
            "limits": model.trees.limits,
            "leaves": model.trees.leaves,
            "trees_mean": np.array(model.trees.offset, float),
        }
    if model.fallback:
        arrays |= {"trust": model.fallback.trust, "shares": model.fallback.shares}
    np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **arrays)


def read_distribution(results: Results, name: str, tuning: DistributionTuning) -> Distribution:
    path = f"{FireSizeSummary.key}/{name}"
    document = _Document.model_validate(results.document(path))
    arrays = results.arrays(path)
    coefficients = Coefficients(
        intercepts=arrays["rungs"], gap_effects=arrays["gaps"], curves=arrays["levels"], tilts=arrays["slopes"]
    )
    trees = None
    if tuning.trees:
        trees = BoostedTrees(arrays["splits"], arrays["limits"], arrays["leaves"], float(arrays["trees_mean"]))
    fallback = Fallback(arrays["trust"], arrays["shares"]) if "trust" in arrays else None
    thresholds = np.array(document.rungs)
    return Distribution(
        thresholds,
        np.array(document.between),
        document.terms,
        coefficients,
        trees,
        fallback=fallback,
        rises_with_initial_size=document.rises_with_initial_size,
    )


def write_surprises(surprises: Surprises, folder: Path, name: str) -> None:
    np.savez_compressed(folder / f"{name}_level.npz", allow_pickle=False, **vars(surprises))


def read_surprises(results: Results, name: str) -> Surprises:
    return Surprises(**results.arrays(f"{FireSizeSummary.key}/{name}_level"))
