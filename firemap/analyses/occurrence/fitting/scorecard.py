"""One model's scores on the test seasons, and the summaries from which any Beta score follows at once."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.names import EVERY
from firemap.scoring import auc_pr, log_score
from firemap.scoring.summary import BINS, logit_and_bin, moments
from firemap.store.tables import write_table


class Scorecard:
    def __init__(self, zone: np.ndarray) -> None:
        self.zone = zone
        self.tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self.rows: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}  # by season and zone

    def add_season(self, cause: str, season: int, counts: np.ndarray, probability: np.ndarray) -> None:
        """Take the rows that have both a known outcome and a prediction."""
        scored = (counts >= 0) & ~np.isnan(probability)
        if not scored.any():
            return
        fire, p = counts[scored] > 0, probability[scored]
        for zone in np.unique(self.zone[scored.any(axis=0)]).tolist():
            cells = self.zone == zone
            self.rows[season, zone] = (counts[:, cells][scored[:, cells]] > 0, probability[:, cells][scored[:, cells]])
        labels = {"cause": cause, "season": np.int16(season)}
        self._add(
            "cells",
            **labels,
            cell=np.arange(len(self.zone), dtype=np.int32),
            days=scored.sum(axis=0, dtype=np.int16),
            observed=(scored & (counts > 0)).sum(axis=0, dtype=np.int16),
            predicted=probability.sum(axis=0, where=scored, dtype=float).astype(np.float32),
        )

        logit, number = logit_and_bin(p)
        group = (np.broadcast_to(self.zone, scored.shape)[scored] * 2 + fire) * BINS + number
        groups, rows, mean, spread = moments(group, logit)
        position = np.zeros(groups[-1] + 1, np.int64)
        position[groups] = np.arange(len(groups))
        week = np.repeat(np.arange(len(scored)) // 7, scored.sum(axis=1))
        by_week = np.bincount(week * len(groups) + position[group])
        pairs = np.flatnonzero(by_week)
        self._add(
            "weeks",
            week=(pairs // len(groups)).astype(np.int8),
            bin=(sum(map(len, self.tables["bins"])) + pairs % len(groups)).astype(np.int32),
            rows=by_week[pairs].astype(np.int32),
        )
        self._add(
            "bins",
            **labels,
            zone=(groups // BINS // 2).astype(np.int16),
            fire=groups // BINS % 2 == 1,
            rows=rows.astype(np.int32),
            logit=mean.astype(np.float32),
            spread=spread.astype(np.float16),
        )

    def close_cause(self, cause: str) -> None:
        """Score the seasons added since the last call: each season and zone, and every one together."""
        groups = defaultdict(list)
        for (season, zone), rows in self.rows.items():
            for key in product((EVERY, season), (EVERY, zone)):
                groups[key].append(rows)
        self.rows, entries = {}, []
        for (season, zone), parts in groups.items():
            fire, p = map(np.concatenate, zip(*parts, strict=True))
            area = auc_pr(fire, p) if fire.any() else np.nan
            entries.append(
                (cause, season, zone, len(fire), int(fire.sum()), p.sum(dtype=float), area, log_score(fire, p))
            )
        if entries:
            columns = ["cause", "season", "zone", "rows", "observed", "predicted", "auc_pr", "log_score"]
            self.tables["scores"].append(pd.DataFrame(entries, columns=columns))

    def _add(self, table: str, **columns: object) -> None:
        self.tables[table].append(pd.DataFrame(columns))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, parts in self.tables.items():
            write_table(pd.concat(parts), folder, name, rising="bin" if name == "weeks" else None)
