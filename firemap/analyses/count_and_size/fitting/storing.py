"""Fitting the joint model to each season and cause, and storing what it finds."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.fitting import seasons
from firemap.analyses.count_and_size.fitting.seasons import SUMMARY
from firemap.analyses.count_and_size.models.season import Season, Variant
from firemap.analyses.count_and_size.results.fits import FOLDER
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.errors import InputError, choose
from firemap.sources.reading import Sources
from firemap.sources.season_weather import Fields
from firemap.store.stages import Arrays, Stages, load
from firemap.store.tables import write_table
from firemap.weather.fields import check_predictors
from firemap.weather.variables import LOGGED

WHOLE_TESTS = ("log_bf_harmonic", "log_bf_posterior", "log_bf_prior", "waic_gain")


def covariates(sources: Sources, spec: CountAndSize) -> list[str]:
    available = sources.weather.variables if sources.weather else []
    check_predictors(spec.weather or [], sources.weather, "count_and_size")
    return (
        [name for name in ("temp", "rain", "isi", "bui") if name in available] if spec.weather is None else spec.weather
    )


def plan_seasons(sources: Sources, spec: CountAndSize) -> list[tuple[str, int]]:
    """The causes and seasons to fit, once everything that could stop them has been checked."""
    seasons.require_numpyro()
    covariates(sources, spec)
    calendar, (first, last) = sources.calendar, spec.seasons or (0, 9999)
    years = [year for year in calendar.used if first <= year <= last and sources.whole_days[calendar.span(year)].any()]
    if not years:
        raise InputError(
            f"count_and_size.seasons has no season with fire records. The study's run from {calendar.used[0]} to "
            f"{calendar.used[-1]}."
        )
    if len(seasons.variants(spec)) > 1 and not set(years) & set(calendar.train):
        raise InputError("WAIC chooses among the candidates on training seasons, so count_and_size.seasons needs one.")
    if (zones := len(sources.land.zone_names)) > seasons.MOST_ZONES:
        raise InputError(
            f"There are {zones} zones; [count_and_size] takes up to {seasons.MOST_ZONES}. Use larger ones."
        )
    if sources.fires["size_ha"].isna().all():
        raise InputError(
            '[count_and_size] needs sizes. Name their column under [fires], as in columns = { size = "..." }.'
        )
    causes = [choose("cause", cause, sources.causes) for cause in dict.fromkeys(spec.causes or sources.causes)]
    return [(cause, year) for cause in causes for year in years]


def build_count_and_size(
    sources: Sources, spec: CountAndSize, fields: Fields, contents: Path, stages: Stages, report: Callable[[str], None]
) -> dict[str, Any]:
    """Write the analysis, and return its part of the manifest."""
    calendar, names, zones = sources.calendar, covariates(sources, spec), sources.land.zone_names
    data = {(cause, year): _season(sources, spec, fields, cause, year) for cause, year in plan_seasons(sources, spec)}
    room = seasons.room_for(list(data.values()))

    def task(cause: str, year: int, variant: Variant) -> tuple[Any, ...]:
        seed = [sources.study.seed, sources.causes.index(cause), year]
        return stages, data[cause, year], variant, room, spec.select, seed

    def fit(cause: str, year: int, variant: Variant) -> Arrays | None:
        report(f"Count and size: {cause} fires in {year} ({variant.name})")
        return _fit_season(*task(cause, year, variant))

    variants = seasons.variants(spec)
    early = [task(c, year, own) for c, year in data for own in variants if year in calendar.train or len(variants) == 1]
    stages.ahead("Count and size", _fit_season, early)
    compared = [
        (cause, year, *variant, float(found["waic"]) if found["converged"] else np.nan)
        for cause, year in data
        for variant in seasons.variants(spec)
        if year in calendar.train and (found := fit(cause, year, variant))
    ]
    candidates = pd.DataFrame(compared, columns=["cause", "season", *Variant._fields, "waic"])
    chosen = {cause: _choose(candidates[candidates["cause"] == cause], spec) for cause, _ in data}
    tables = defaultdict(list)
    for (cause, year), season in data.items():
        found = fit(cause, year, chosen[cause])
        for name, table in _tables(season, found, calendar.days_of(year), zones, names, spec.select).items():
            tables[name].append(pd.DataFrame({"cause": cause, "season": year}, table.index).join(table))
    (folder := contents / FOLDER).mkdir()
    for name, parts in (tables | {"candidates": [candidates]}).items():
        write_table(pd.concat(parts, ignore_index=True), folder, name)
    write_table(pd.DataFrame({"date": calendar.dates, "season": calendar.season})[sources.whole_days], folder, "known")
    return {"models": {cause: list(own) for cause, own in chosen.items()}, "weather": names, "tables": list(tables)}


def _fit_season(stages: Stages, season: Season, *settings: Any) -> Arrays | None:
    from firemap.analyses.count_and_size.models import findings

    if not seasons.can_fit(season):
        return None
    inputs: list[object] = [asdict(season), settings, version("jax"), version("numpyro")]
    return load(stages.run("joint", inputs, partial(findings.of_season, season, *settings)))


def _season(sources: Sources, spec: CountAndSize, fields: Fields, cause: str, year: int) -> Season:
    days, fires = sources.calendar.span(year), sources.fires
    fires = fires[(fires["cause"] == cause) & fires["day"].between(days.start, days.stop - 1)]
    weather = {name: own.astype(float) for name, own in fields.fields(year, covariates(sources, spec)).items()}
    logged = [np.log1p(own) if name in LOGGED else own for name, own in weather.items()]
    fires = fires.assign(day=fires["day"] - days.start)
    return seasons.season_of(fires, sources.whole_days[days], year, spec, logged, sources.land.zone)


def _choose(candidates: pd.DataFrame, spec: CountAndSize) -> Variant:
    """The lowest WAIC in the most seasons, as in Becker, Woolford and Dean (2022); then the lowest in sum."""
    waic = candidates.pivot(index="season", columns=list(Variant._fields), values="waic").dropna(how="all")
    if waic.empty:
        return seasons.variants(spec)[-1]
    wins, sums = waic.eq(waic.min(axis=1), axis=0).sum(), waic.dropna().sum()
    return Variant(*min(waic.columns, key=lambda own: (-wins[own], sums[own])))


def _tables(
    season: Season, found: Arrays | None, dates: np.ndarray, zones: list[str], names: list[str], selecting: bool
) -> dict[str, pd.DataFrame]:
    row, tables = seasons.fit_row(season, found), {"linking": seasons.link_rows(season, found, zones)}
    row |= dict.fromkeys(("waic", *WHOLE_TESTS, "count_rmse"), np.nan)
    if not (found and found["converged"]):
        return tables | {"fits": pd.DataFrame([row])}
    observed = season.counts.sum(axis=1)
    row |= {name: float(found[f"whole_{name}"]) for name in WHOLE_TESTS} | {"waic": float(found["waic"])}
    row["count_rmse"] = np.sqrt(((observed - found["daily_fires"][:, 0])[season.known] ** 2).mean())
    of = {"effect_spread": [""], "persistence": [""]}
    of |= dict.fromkeys(("size_spread", "heaping", "count_level", "size_level"), zones)
    of |= dict.fromkeys(("count_effect", "size_effect"), names)
    parameters = pd.DataFrame([(name, own) for name in of for own in of[name]], columns=["parameter", "of"])
    parameters[SUMMARY], parameters["inclusion"] = np.vstack([found[name] for name in of]), np.nan
    if selecting and names:
        parameters.loc[parameters.index[-2 * len(names) :], "inclusion"] = found["inclusion"]
    parameters = parameters[~(parameters["of"].isin(np.array(zones)[seasons.unsized(season)]))]
    daily = pd.DataFrame({"date": dates, "observed": observed})
    daily[[*SUMMARY, "expected", "low", "high"]] = np.c_[found["effect"], found["daily_fires"]].round(2)
    records = pd.DataFrame({"size_ha": (np.arange(len(found["records"])) * season.rounding.step).round(6)})
    records[["observed", "expected", "without_heaping"]] = found["records"].round(1)
    checks = pd.DataFrame({"statistic": found["check_names"]})
    checks[["observed", "low", "median", "high"]] = found["checks"]
    tests = {name.removeprefix("zone_"): own for name, own in found.items() if name.startswith("zone_")}
    return tables | {
        "fits": pd.DataFrame([row]),
        "tests": pd.DataFrame({"zone": zones, **tests})[~seasons.unsized(season)],
        "parameters": parameters,
        "daily": daily[season.known],
        "heaping": records,
        "checks": checks,
    }
