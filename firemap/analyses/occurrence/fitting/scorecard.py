"""One model's scores on the test seasons, and the summaries from which any Beta score follows at once."""

from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.names import EVERY
from firemap.scoring import auc_pr, log_score
from firemap.scoring.summary import BINS, logit_and_bin, moments
from firemap.store.tables import write_table


class _Rows(NamedTuple):
    fire: np.ndarray
    probability: np.ndarray


class Scorecard:
    def __init__(self, zone: np.ndarray) -> None:
        self._zone_of_cell = zone
        self._tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self._rows: dict[tuple[int, int], _Rows] = {}  # of the cause being added, by season and zone

    def add_season(self, cause: str, season: int, counts: np.ndarray, probability: np.ndarray) -> None:
        """From days x cells, take the rows that have both a known outcome and a prediction."""
        is_scored = (counts >= 0) & ~np.isnan(probability)
        if not is_scored.any():
            return
        fire = counts > 0
        for zone in np.unique(self._zone_of_cell[is_scored.any(axis=0)]).tolist():
            cells = self._zone_of_cell == zone
            rows = is_scored[:, cells]
            self._rows[season, zone] = _Rows(fire[:, cells][rows], probability[:, cells][rows])
        self._add(
            "cells",
            cause=cause,
            season=np.int16(season),
            cell=np.arange(len(self._zone_of_cell), dtype=np.int32),
            days=is_scored.sum(axis=0, dtype=np.int16),
            observed=(is_scored & fire).sum(axis=0, dtype=np.int16),
            predicted=probability.sum(axis=0, where=is_scored, dtype=float).astype(np.float32),
        )
        self._add_bins(cause, season, is_scored, _Rows(fire[is_scored], probability[is_scored]))

    def close_cause(self, cause: str) -> None:
        """Score the seasons added since the last call: each season and zone, and every one together."""
        groups = defaultdict(list)
        for (season, zone), rows in self._rows.items():
            for group in product((EVERY, season), (EVERY, zone)):
                groups[group].append(rows)
        self._rows = {}
        scores = [
            {"cause": cause, "season": season, "zone": zone} | _scores(pieces)
            for (season, zone), pieces in groups.items()
        ]
        if scores:
            self._tables["scores"].append(pd.DataFrame(scores))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, pieces in self._tables.items():
            write_table(pd.concat(pieces), folder, name, rising="bin" if name == "weeks" else None)

    def _add_bins(self, cause: str, season: int, is_scored: np.ndarray, rows: _Rows) -> None:
        """A line of `bins` has the rows of one zone, outcome and bin of the logit. `weeks` counts them by week."""
        logit, logit_bin = logit_and_bin(rows.probability)
        zone = np.broadcast_to(self._zone_of_cell, is_scored.shape)[is_scored]
        group_of_row = (zone * 2 + rows.fire) * BINS + logit_bin
        groups, rows_in_group, mean, spread = moments(group_of_row, logit)

        line_of_group = np.zeros(groups[-1] + 1, np.int64)
        line_of_group[groups] = np.arange(len(groups))
        week_of_row = np.repeat(np.arange(len(is_scored)) // 7, is_scored.sum(axis=1))
        rows_by_week_and_line = np.bincount(week_of_row * len(groups) + line_of_group[group_of_row])
        occupied = np.flatnonzero(rows_by_week_and_line)
        week, line = np.divmod(occupied, len(groups))
        earlier_lines = sum(map(len, self._tables["bins"]))
        self._add(
            "weeks",
            week=week.astype(np.int8),
            bin=(earlier_lines + line).astype(np.int32),
            rows=rows_by_week_and_line[occupied].astype(np.int32),
        )

        zone_of_group, outcome_of_group = np.divmod(groups // BINS, 2)
        self._add(
            "bins",
            cause=cause,
            season=np.int16(season),
            zone=zone_of_group.astype(np.int16),
            fire=outcome_of_group == 1,
            rows=rows_in_group.astype(np.int32),
            logit=mean.astype(np.float32),
            spread=spread.astype(np.float16),
        )

    def _add(self, table: str, **columns: object) -> None:
        self._tables[table].append(pd.DataFrame(columns))


def _scores(pieces: list[_Rows]) -> dict[str, float]:
    fire = np.concatenate([piece.fire for piece in pieces])
    probability = np.concatenate([piece.probability for piece in pieces])
    return {
        "rows": len(fire),
        "observed": int(fire.sum()),
        "predicted": probability.sum(dtype=float),
        "auc_pr": auc_pr(fire, probability) if fire.any() else np.nan,
        "log_score": log_score(fire, probability),
    }
