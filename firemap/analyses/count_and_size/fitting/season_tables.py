"""One season's findings as its rows of the stored tables. No estimate of a fit that failed is among them."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.models.findings import (
    Details,
    Estimate,
    Links,
    RecordCounts,
    RegionTests,
    SeasonFindings,
)
from firemap.analyses.count_and_size.models.season import Season
from firemap.analyses.count_and_size.results.fits import CONVERGED, FAILED, TOO_FEW_FIRES

NO_ESTIMATE = {"mean": np.nan, "lower": np.nan, "upper": np.nan}
DIAGNOSTICS = ("r_hat", "effective_draws", "divergent", "attempts")


def season_tables(
    season: Season,
    findings: SeasonFindings | None,
    dates: np.ndarray,
    zones: list[str],
    covariates: list[str],
    is_selecting: bool,
) -> dict[str, pd.DataFrame]:
    """By their stored names. `findings` is None for a season with too few fires."""
    links = findings.links if findings else None
    linking = link_rows(season, links, zones)
    fit = fit_row(season, links)
    if findings is None or findings.details is None:
        fit |= {"waic": np.nan, **asdict(RegionTests()), "count_rmse": np.nan}
        return {"linking": linking, "fits": pd.DataFrame([fit])}

    details = findings.details
    count_errors = season.counts.sum(axis=1) - details.checks.daily_fires.mean
    count_rmse = np.sqrt((count_errors[season.is_known] ** 2).mean())
    fit |= {"waic": findings.waic, **asdict(details.region_tests), "count_rmse": count_rmse}
    has_sizes = _zone_has_sizes(season)
    parameters = _parameter_rows(details, zones, covariates, is_selecting)
    return {
        "linking": linking,
        "fits": pd.DataFrame([fit]),
        "tests": pd.DataFrame({"zone": zones, **asdict(details.zone_tests)})[has_sizes],
        "parameters": parameters[~parameters["of"].isin(np.array(zones)[~has_sizes])],
        "daily": _daily_rows(season, details, dates)[season.is_known],
        "heaping": _record_rows(details.checks.records, season.rounding.step),
        "checks": pd.DataFrame(asdict(details.checks.statistics)),
    }


def fit_row(season: Season, links: Links | None) -> dict[str, Any]:
    """How a fit went and, only if it can be believed, γ over the whole region."""
    row = {"fires": season.fires, "status": _status(links), **dict.fromkeys(DIAGNOSTICS, np.nan), **NO_ESTIMATE}
    if links:
        row |= {name: float(getattr(links.convergence, name)) for name in DIAGNOSTICS}
        if links.convergence.passed:
            row |= asdict(links.of_region)
    return row


def link_rows(season: Season, links: Links | None, zones: list[str]) -> pd.DataFrame:
    estimates = asdict(links.by_zone) if links and links.convergence.passed else NO_ESTIMATE
    table = pd.DataFrame({"zone": zones, **estimates})
    table.loc[~_zone_has_sizes(season), list(NO_ESTIMATE)] = np.nan
    return table.assign(
        r_hat=links.r_hat_by_zone if links else np.nan, fires=season.counts.sum(axis=0), status=_status(links)
    )


def _status(links: Links | None) -> str:
    if links is None:
        return TOO_FEW_FIRES
    return CONVERGED if links.convergence.passed else FAILED


def _zone_has_sizes(season: Season) -> np.ndarray:
    """In a zone with no fire of known size, the posterior is only the prior."""
    return np.isin(np.arange(season.zones), season.zone[season.has_size])


def _parameter_rows(details: Details, zones: list[str], covariates: list[str], is_selecting: bool) -> pd.DataFrame:
    def rows(name: str, of: list[str], inclusion: np.ndarray | float = np.nan) -> pd.DataFrame:
        estimate: Estimate = getattr(details.parameters, name)
        return pd.DataFrame({"parameter": name, "of": of, **asdict(estimate), "inclusion": inclusion})

    parts = [rows(name, [""]) for name in ("effect_spread", "persistence")]
    parts += [rows(name, zones) for name in ("size_spread", "heaping", "count_level", "size_level")]
    if covariates:
        parts.append(rows("count_effect", covariates, details.count_inclusion if is_selecting else np.nan))
        parts.append(rows("size_effect", covariates, details.size_inclusion if is_selecting else np.nan))
    return pd.concat(parts, ignore_index=True)


def _daily_rows(season: Season, details: Details, dates: np.ndarray) -> pd.DataFrame:
    fires = details.checks.daily_fires
    estimates = pd.DataFrame(asdict(details.parameters.daily_effect))
    estimates = estimates.assign(expected=fires.mean, low=fires.lower, high=fires.upper)
    return pd.DataFrame({"date": dates, "observed": season.counts.sum(axis=1)}).join(estimates.round(2))


def _record_rows(records: RecordCounts, step_ha: float) -> pd.DataFrame:
    table = pd.DataFrame(asdict(records)).round(1)
    table.insert(0, "size_ha", (np.arange(len(table)) * step_ha).round(6))
    return table
