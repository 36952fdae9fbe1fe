"""Issued forecasts. Each is a file that is written once, and scored again whenever its fires change."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS
from firemap.names import BASELINE, TOTALS
from firemap.operations.forecast.input_log import day
from firemap.scoring import log_score
from firemap.store.arrays import keep_bits
from firemap.store.results import Results
from firemap.store.stages import Arrays, load
from firemap.store.tables import write_table

FOLDER = "issues"
BITS = 10
SCORES = [
    "issued",
    "revision",
    "date",
    "lead",
    "cause",
    "rows",
    "observed",
    "predicted",
    "log_score",
    "usual_log_score",
]


def listed(folder: Path) -> list[tuple[np.datetime64, int, Path]]:
    """Each one's morning, revision and file, in order."""
    return sorted((day(path.stem[:10]), int(path.stem[11:]), path) for path in (folder / FOLDER).glob("*.npz"))


def issue(current: Results, summary: dict[str, Any], folder: Path) -> tuple[Arrays, Arrays] | None:
    """Keep the days from the morning of issue on, unless that morning's last forecast already says the same.

    If this revises one, it returns that and this.
    """
    issued, model = day(summary["issued"]), summary["model"]
    if not summary["last"] or day(summary["last"]) < issued:
        return None
    days = slice(*np.searchsorted(current.dates, [issued, day(summary["last"]) + 1]).tolist())
    probability = np.array([current.probability(model, cause, days) for cause in current.causes])
    arrays: Arrays = {
        "model": np.array(model),
        "date": current.dates[days],
        "probability": keep_bits(probability, BITS),
        "cause": current.array("totals/cause").astype(object).astype(str),
        "zone": current.array("totals/zone").astype(object).astype(str),
    }
    arrays |= {name: current.array(f"totals/{name}")[current.models.index(model), :, days] for name in TOTALS}
    earlier = [load(path) for morning, _, path in listed(folder) if morning == issued]
    if earlier and all(earlier[-1][name].tobytes() == values.tobytes() for name, values in arrays.items()):
        return None
    (folder / FOLDER).mkdir(exist_ok=True)
    np.savez_compressed(folder / FOLDER / f"{issued}-{len(earlier) + 1}.npz", allow_pickle=False, **arrays)
    return (earlier[-1], arrays) if earlier else None


def score(current: Results, folder: Path) -> None:
    """Write every issued total beside the fires reported, and each issued map's score where they are known."""
    totals, scores, observed = [], [], current.array("totals/observed")
    causes, zones = (pd.Index(current.array(f"totals/{name}").tolist()) for name in ("cause", "zone"))
    truth: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    for issued, revision, path in listed(folder):
        arrays = load(path)
        days = pd.Index(current.dates).get_indexer(arrays["date"])
        cause, lead, zone = np.indices(arrays["expected"].shape).reshape(3, -1)
        at = causes.get_indexer(arrays["cause"])[cause], days[lead], zones.get_indexer(arrays["zone"])[zone]
        labels = {"issued": issued, "revision": revision, "date": arrays["date"][lead]}
        labels |= {"lead": (arrays["date"] - issued).astype(int)[lead], "model": str(arrays["model"])}
        labels |= {"cause": arrays["cause"][cause], "zone": arrays["zone"][zone]}
        numbers = {name: arrays[name].ravel() for name in TOTALS}
        totals.append(pd.DataFrame(labels | numbers | {"observed": np.where(np.min(at, 0) < 0, np.nan, observed[at])}))

        for lead_day, (date, position) in enumerate(zip(arrays["date"], days.tolist(), strict=True)):
            if position < 0 or not current.array("daily/fires_known")[position]:
                continue
            if position not in truth:  # the next forecasts are of the same days
                ahead = (slice(None), slice(position, position + 64))
                tables = (current.part(f"daily/{name}", ahead).swapaxes(0, 1) for name in ("fires", BASELINE))
                truth = {k: v for k, v in truth.items() if k >= days[0]} | dict(
                    enumerate(zip(*tables, strict=True), position)
                )
            for name, fires, usual, p in zip(
                current.causes, *truth[position], arrays["probability"][:, lead_day], strict=True
            ):
                if (rows := ~np.isnan(fires + p + usual)).any():
                    fire, p = fires[rows] > 0, p[rows].clip(*PROBABILITY_LIMITS)
                    measures = (
                        rows.sum(),
                        fire.sum(),
                        p.sum(dtype=float),
                        log_score(fire, p),
                        log_score(fire, usual[rows]),
                    )
                    scores.append((issued, revision, date, (date - issued).astype(int), name, *measures))
    if totals:
        write_table(pd.concat(totals), folder, "issued")
        write_table(pd.DataFrame(scores, columns=SCORES), folder, "issued_scores")
