"""A model's stored score summaries, merged over the chosen seasons and zones."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from firemap.errors import InputError, choose
from firemap.names import ALL, EVERY, REGION
from firemap.scoring.summary import BIN_WIDTH, BINS, LOGIT_LIMIT, bin_losses, moments
from firemap.store.results import Results

WEEKS_A_SEASON = 53


@dataclass(frozen=True)
class Selection:
    """Which test rows to compare on."""

    results: Results
    cause: str
    season: int | None = None
    zone: str = REGION

    def __post_init__(self) -> None:
        if not self.results.occurrence.scored:
            raise InputError(
                "No day of the test seasons has both fire records and weather, so there is nothing to score. "
                "Set period.test to seasons that have both; the build's notes say what was left out."
            )
        choose("cause", self.cause, self.results.causes)
        choose("zone", self.zone, dict.fromkeys([REGION, *self.results.zones]))
        if self.season is not None:
            choose("test season", str(self.season), map(str, self.results.test_seasons))

    @property
    def seasons(self) -> list[int]:
        return self.results.test_seasons if self.season is None else [self.season]

    @property
    def zone_number(self) -> int:
        return EVERY if self.zone == REGION else self.results.zones.index(self.zone)

    @property
    def cells(self) -> np.ndarray:
        return ((self.results.table("cells")["zone"] == self.zone) | (self.zone == REGION)).to_numpy()


def selections(results: Results, cause: str = ALL, season: int | None = None, zone: str = REGION) -> list[Selection]:
    """One for the cause, or one for each."""
    return [Selection(results, name, season, zone) for name in (results.causes if cause == ALL else [cause])]


class Summary:
    """Bins of one outcome and nearly one probability: those without fire first, each half by rising probability."""

    def __init__(self, selection: Selection, model: str) -> None:
        self._selection, self._model = selection, model
        results = selection.results
        stored = results.model_table(model, "bins")
        self._season, zone = stored["season"].to_numpy(), stored["zone"].to_numpy()
        chosen = (stored["cause"] == selection.cause).to_numpy() & np.isin(self._season, selection.seasons)
        if selection.zone != REGION:
            chosen &= zone == selection.zone_number
        if not chosen.any():
            raise InputError("No cell-day of this season and zone has both fire records and weather. Choose another.")
        logit, spread, rows = (stored[name].to_numpy(float)[chosen] for name in ("logit", "spread", "rows"))
        group = stored["fire"].to_numpy()[chosen] * BINS + ((logit + LOGIT_LIMIT) / BIN_WIDTH).astype(int)
        groups, self.rows, self.logit, self.spread = moments(group, logit, rows, spread)
        self.fire, self.level = groups >= BINS, groups % BINS
        self._merged_into = np.full(len(stored), -1)
        self._merged_into[chosen] = np.searchsorted(groups, group)

    @cached_property
    def probability(self) -> np.ndarray:
        return (special.expit(self.logit - self.spread) + special.expit(self.logit + self.spread)) / 2

    @cached_property
    def by_week(self) -> np.ndarray:
        """Weeks x bins of row counts, for the weeks that have any."""
        stored = self._selection.results.model_table(self._model, "weeks")
        merged = self._merged_into[stored["bin"].to_numpy()]
        source, week, rows = (stored[name].to_numpy()[merged >= 0] for name in ("bin", "week", "rows"))
        week = (self._season[source].astype(int) - self._season.min()) * WEEKS_A_SEASON + week
        number = np.cumsum(np.bincount(week) > 0) - 1
        width = len(self.rows)
        return np.bincount(number[week] * width + merged[merged >= 0], rows, (number[-1] + 1) * width).reshape(
            -1, width
        )

    def losses(self, alpha: float, beta: float) -> np.ndarray:
        return bin_losses(self.fire, self.logit, self.spread, alpha, beta)

    def score(self, alpha: float, beta: float) -> float:
        return float(self.rows @ self.losses(alpha, beta) / self.rows.sum())

    def ranked(self, rows: np.ndarray) -> np.ndarray:
        """From counts by bin to, for each bin with fire in falling order: its fires, and the others above and level."""
        quiet_levels, fire_levels = self.level[~self.fire], self.level[self.fire][::-1]
        running = np.cumsum(np.insert(rows[..., ~self.fire], 0, 0, axis=-1), axis=-1)
        below, through = (running[..., np.searchsorted(quiet_levels, fire_levels, side)] for side in ("left", "right"))
        return np.array([rows[..., self.fire][..., ::-1], running[..., -1:] - through, through - below])

    @cached_property
    def fixed_scores(self) -> dict[str, float]:
        """Those that do not depend on α and β, which were stored exactly."""
        selection, stored = self._selection, self._selection.results.model_table(self._model, "scores")
        keys = {"cause": selection.cause, "season": selection.season or EVERY, "zone": selection.zone_number}
        row = np.all([stored[key].to_numpy() == value for key, value in keys.items()], axis=0).argmax()
        return {name: stored[name].iloc[row].item() for name in stored if name not in keys}


@lru_cache(maxsize=128)
def summary(selection: Selection, model: str) -> Summary:
    return Summary(selection, model)
