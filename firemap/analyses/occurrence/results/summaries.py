"""A model's stored score summaries, merged over the chosen seasons and zones. A row is one cell on one day."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from firemap.errors import InputError, choose
from firemap.names import ALL, EVERY, REGION
from firemap.scoring.summary import BIN_WIDTH, BINS, LOGIT_LIMIT, bin_losses, moments
from firemap.store.results import Results

WEEKS_A_SEASON = 53  # at most
NOT_CHOSEN = -1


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
                "No day of the test seasons has both fire records and weather, so there is nothing to score.",
                setting="period.test",
                remedy="Set period.test to seasons that have both; the build's notes say what was left out.",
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
        """Whether each cell is chosen."""
        zone_of_cell = self.results.table("cells")["zone"]
        if self.zone == REGION:
            return np.ones(len(zone_of_cell), bool)
        return (zone_of_cell == self.zone).to_numpy()


def selections(results: Results, cause: str = ALL, season: int | None = None, zone: str = REGION) -> list[Selection]:
    """One for the cause, or one for each."""
    causes = results.causes if cause == ALL else [cause]
    return [Selection(results, name, season, zone) for name in causes]


class RankedCounts(NamedTuple):
    """Rows counted at each bin with fire, from the highest probability down."""

    fires: np.ndarray  # in that bin
    quiet_above: np.ndarray  # rows without fire that have a higher probability
    quiet_tied: np.ndarray  # those that have the same


class ScoreBins:
    """Bins of one outcome and nearly one probability: those without fire first, each half by rising probability."""

    rows: np.ndarray  # how many each bin holds
    logit: np.ndarray  # their mean
    spread: np.ndarray  # the standard deviation of their logits
    fire: np.ndarray  # whether they had fire
    level: np.ndarray  # the bin's step on the logit scale, which a bin of the other outcome may share
    seasons: int  # how many of the chosen ones have rows

    def __init__(self, selection: Selection, model: str) -> None:
        self._selection = selection
        self._model = model
        stored = selection.results.model_table(model, "bins")
        self._stored_season = stored["season"].to_numpy()

        is_chosen = (stored["cause"] == selection.cause).to_numpy() & np.isin(self._stored_season, selection.seasons)
        if selection.zone != REGION:
            is_chosen &= stored["zone"].to_numpy() == selection.zone_number
        if not is_chosen.any():
            raise InputError("No cell-day of this season and zone has both fire records and weather. Choose another.")

        self.seasons = len(np.unique(self._stored_season[is_chosen]))
        logit = stored["logit"].to_numpy(float)[is_chosen]
        spread = stored["spread"].to_numpy(float)[is_chosen]
        rows = stored["rows"].to_numpy(float)[is_chosen]
        level = ((logit + LOGIT_LIMIT) / BIN_WIDTH).astype(int)
        key = np.where(stored["fire"].to_numpy()[is_chosen], BINS + level, level)
        merged_keys, self.rows, self.logit, self.spread = moments(key, logit, rows, spread)
        self.fire = merged_keys >= BINS
        self.level = merged_keys % BINS
        self._merged_into = np.full(len(stored), NOT_CHOSEN)
        self._merged_into[is_chosen] = np.searchsorted(merged_keys, key)

    @cached_property
    def probability(self) -> np.ndarray:
        """Each bin's mean."""
        return (special.expit(self.logit - self.spread) + special.expit(self.logit + self.spread)) / 2

    @cached_property
    def by_week(self) -> np.ndarray:
        """Weeks x bins of row counts, for the weeks that have any."""
        stored = self._selection.results.model_table(self._model, "weeks")
        merged_bin = self._merged_into[stored["bin"].to_numpy()]
        is_chosen = merged_bin != NOT_CHOSEN
        stored_bin = stored["bin"].to_numpy()[is_chosen]
        rows = stored["rows"].to_numpy()[is_chosen]

        seasons_since_first = self._stored_season[stored_bin].astype(int) - self._stored_season.min()
        week = seasons_since_first * WEEKS_A_SEASON + stored["week"].to_numpy()[is_chosen]
        has_rows = np.bincount(week) > 0
        week_without_gaps = (np.cumsum(has_rows) - 1)[week]

        week_count = int(has_rows.sum())
        bin_count = len(self.rows)
        place = week_without_gaps * bin_count + merged_bin[is_chosen]
        return np.bincount(place, rows, minlength=week_count * bin_count).reshape(week_count, bin_count)

    def losses(self, alpha: float, beta: float) -> np.ndarray:
        """The mean Beta score of each bin's rows."""
        return bin_losses(self.fire, self.logit, self.spread, alpha, beta)

    def score(self, alpha: float, beta: float) -> float:
        """The mean Beta score of all rows."""
        return float(self.rows @ self.losses(alpha, beta) / self.rows.sum())

    def ranked(self, rows: np.ndarray) -> RankedCounts:
        """`rows` has counts by bin along its last axis."""
        quiet_levels = self.level[~self.fire]
        falling_fire_levels = self.level[self.fire][::-1]
        running_quiet = np.cumsum(np.insert(rows[..., ~self.fire], 0, 0, axis=-1), axis=-1)
        all_quiet = running_quiet[..., -1:]
        quiet_below = running_quiet[..., np.searchsorted(quiet_levels, falling_fire_levels, "left")]
        quiet_not_above = running_quiet[..., np.searchsorted(quiet_levels, falling_fire_levels, "right")]
        return RankedCounts(
            fires=rows[..., self.fire][..., ::-1],
            quiet_above=all_quiet - quiet_not_above,
            quiet_tied=quiet_not_above - quiet_below,
        )

    @cached_property
    def fixed_scores(self) -> dict[str, float]:
        """Those that do not depend on α and β, which were stored exactly, by their names in an exported table."""
        selection = self._selection
        stored = selection.results.model_table(self._model, "scores")
        keys = {"cause": selection.cause, "season": selection.season or EVERY, "zone": selection.zone_number}
        matches = [stored[key].to_numpy() == value for key, value in keys.items()]
        row = np.all(matches, axis=0).argmax()
        return {name: stored[name].iloc[row].item() for name in stored if name not in keys}


@lru_cache(maxsize=128)
def summary(selection: Selection, model: str) -> ScoreBins:
    return ScoreBins(selection, model)
