"""Fitting the joint model to each season and cause, and storing what it finds."""

from collections import defaultdict

import numpy as np
import pandas as pd

from firemap.analyses.contexts import BuildContext
from firemap.analyses.count_and_size.fitting import seasons
from firemap.analyses.count_and_size.fitting.season_tables import season_tables
from firemap.analyses.count_and_size.fitting.season_task import SeasonTask, run_task
from firemap.analyses.count_and_size.models.findings import SeasonFindings
from firemap.analyses.count_and_size.models.season import Season
from firemap.analyses.count_and_size.models.tail import fit_tail
from firemap.analyses.count_and_size.settings import CountAndSize, Variant
from firemap.analyses.count_and_size.summary import CountAndSizeSummary
from firemap.store.tables import write_table
from firemap.weather.variables import LOGGED


class SeasonFits:
    """The seasons of one build, each of which can be fitted with any variant."""

    def __init__(
        self, context: BuildContext, settings: CountAndSize, causes: list[str], years: list[int], covariates: list[str]
    ) -> None:
        self.context = context
        self.settings = settings
        self.covariates = covariates
        self.seasons = {(cause, year): self._season(cause, year) for cause in causes for year in years}
        self.slots = seasons.slots_for(self.seasons.values())

    def _season(self, cause: str, year: int) -> Season:
        sources = self.context.sources
        days = sources.calendar.span(year)
        of_cause = sources.fires[sources.fires["cause"] == cause]
        earlier = of_cause[sources.whole_days[of_cause["day"]] & (of_cause["day"] < days.start)]
        tail = fit_tail(earlier["size_ha"].to_numpy(float), sources.calendar.season[earlier["day"]])
        fires = of_cause[of_cause["day"].between(days.start, days.stop - 1)]
        fires = fires.assign(day=fires["day"] - days.start)
        weather = []
        for name, field in self.context.weather.fields(year, self.covariates).items():
            field = field.astype(float)
            weather.append(np.log1p(field) if name in LOGGED else field)
        return seasons.season_of(fires, sources.whole_days[days], year, self.settings, weather, sources.land.zone, tail)

    def _task(self, cause: str, year: int, variant: Variant) -> SeasonTask:
        sources = self.context.sources
        seed = [sources.study.seed, sources.causes.index(cause), year]
        return SeasonTask(self.seasons[cause, year], variant, self.slots, self.settings.select, seed)

    def fit(self, cause: str, year: int, variant: Variant) -> SeasonFindings | None:
        self.context.report(f"Count and size: {cause} fires in {year} ({variant.name})")
        return run_task(self.context.stages, self._task(cause, year, variant))

    def start_on_cluster(self) -> None:
        """Those fits that do not wait for a variant to be chosen."""
        stages = self.context.stages
        variants = self.settings.variants
        arguments = []
        for cause, year in self.seasons:
            if year in self.context.sources.calendar.train or len(variants) == 1:
                arguments += [(stages, self._task(cause, year, variant)) for variant in variants]
        stages.ahead("Count and size", run_task, arguments)

    def candidates(self) -> pd.DataFrame:
        """Each variant's WAIC in each training season, blank where its fit failed."""
        rows = []
        for cause, year in self.seasons:
            if year not in self.context.sources.calendar.train:
                continue
            for variant in self.settings.variants:
                findings = self.fit(cause, year, variant)
                if findings:
                    waic = findings.waic if findings.links.convergence.passed else np.nan
                    rows.append((cause, year, *variant, waic))
        return pd.DataFrame(rows, columns=["cause", "season", *Variant._fields, "waic"])

    def tables(self, variant_by_cause: dict[str, Variant]) -> dict[str, pd.DataFrame]:
        sources = self.context.sources
        zones = sources.land.zone_names
        parts_by_name = defaultdict(list)
        for (cause, year), season in self.seasons.items():
            findings = self.fit(cause, year, variant_by_cause[cause])
            dates = sources.calendar.days_of(year)
            tables = season_tables(season, findings, dates, zones, self.covariates, self.settings.select)
            for name, rows in tables.items():
                parts_by_name[name].append(pd.DataFrame({"cause": cause, "season": year}, rows.index).join(rows))
        return {name: pd.concat(parts, ignore_index=True) for name, parts in parts_by_name.items()}


def build_count_and_size(
    context: BuildContext, settings: CountAndSize, causes: list[str], years: list[int], covariates: list[str]
) -> CountAndSizeSummary:
    fits = SeasonFits(context, settings, causes, years, covariates)
    fits.start_on_cluster()
    candidates = fits.candidates()
    chosen = {cause: choose_variant(candidates[candidates["cause"] == cause], settings) for cause in causes}
    tables = fits.tables(chosen)

    folder = context.contents / CountAndSizeSummary.key
    folder.mkdir()
    for name, table in tables.items():
        write_table(table, folder, name)
    write_table(candidates, folder, "candidates")
    calendar = context.sources.calendar
    days = pd.DataFrame({"date": calendar.dates, "season": calendar.season})
    write_table(days[context.sources.whole_days], folder, "known")
    return CountAndSizeSummary(models=chosen, weather=covariates, tables=list(tables))


def choose_variant(candidates: pd.DataFrame, settings: CountAndSize) -> Variant:
    """The lowest WAIC in the most seasons, as in Becker, Woolford and Dean (2022); then the lowest in sum."""
    waic = candidates.pivot(index="season", columns=list(Variant._fields), values="waic").dropna(how="all")
    if waic.empty:
        return settings.variants[-1]
    seasons_won = waic.eq(waic.min(axis=1), axis=0).sum()
    total_waic = waic.dropna().sum()
    return Variant(*min(waic.columns, key=lambda variant: (-seasons_won[variant], total_waic[variant])))
