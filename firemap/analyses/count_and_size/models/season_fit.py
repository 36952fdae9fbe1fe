"""From a season to its findings: the fits, their checks and their tests."""

from dataclasses import fields

import jax
import numpy as np
from numpyro.diagnostics import split_gelman_rubin

from firemap.analyses.count_and_size.models import independence, predictive
from firemap.analyses.count_and_size.models.findings import (
    Details,
    Estimate,
    Links,
    Outlook,
    ParameterEstimates,
    RegionTests,
    SeasonFindings,
)
from firemap.analyses.count_and_size.models.hurdle import HurdleFit, fit_hurdle
from firemap.analyses.count_and_size.models.posterior import JointFit, fit_joint, inclusion_chance
from firemap.analyses.count_and_size.models.season import Season, joint_data
from firemap.analyses.count_and_size.models.waic import waic
from firemap.analyses.count_and_size.settings import Variant

DRAWS_PER_REPLICATE = 5


def whole_season(season: Season, variant: Variant, slots: int, is_selecting: bool, seed: list[int]) -> SeasonFindings:
    joint, hurdle = _fit(season, variant, slots, is_selecting, seed)
    links = _links(season, joint, hurdle)
    details = _details(season, joint, hurdle, _random_after_fit(seed)) if links.convergence.passed else None
    return SeasonFindings(links, waic(joint.log_likelihood) + hurdle.waic, details)


def season_so_far(
    season: Season, variant: Variant, slots: int, days_ahead: slice, largest_ha: float, seed: list[int]
) -> tuple[Links, Outlook | None]:
    """There is no outlook if the fit failed, or the season is over."""
    joint, hurdle = _fit(season, variant, slots, is_selecting=False, seed=seed)
    links = _links(season, joint, hurdle)
    if not links.convergence.passed or days_ahead.start >= season.days:
        return links, None
    random = _random_after_fit(seed)
    outlook = predictive.look_ahead(
        joint.parameters, hurdle.chance_of_fire, days_ahead, season.tail, largest_ha, random
    )
    return links, outlook


def _fit(
    season: Season, variant: Variant, slots: int, is_selecting: bool, seed: list[int]
) -> tuple[JointFit, HurdleFit]:
    random = np.random.default_rng(seed)
    joint = fit_joint(joint_data(season, variant, slots, is_selecting), random)
    return joint, fit_hurdle(season, variant, random)


def _random_after_fit(seed: list[int]) -> np.random.Generator:
    """A second stream, which does not depend on how many attempts the fit took."""
    return np.random.default_rng([*seed, 1])


def _links(season: Season, joint: JointFit, hurdle: HurdleFit) -> Links:
    share_of_fires = season.counts.sum(axis=0) / season.fires
    return Links(
        convergence=joint.sample.convergence.worse_with(hurdle.sample.convergence),
        of_region=Estimate.of(joint.parameters.link @ share_of_fires),
        by_zone=Estimate.of(joint.parameters.link),
        r_hat_by_zone=split_gelman_rubin(joint.link_by_chain).astype(float),
    )


def _details(season: Season, joint: JointFit, hurdle: HurdleFit, random: np.random.Generator) -> Details:
    parameters = joint.parameters
    estimates = {field.name: Estimate.of(getattr(parameters, field.name)) for field in fields(ParameterEstimates)}

    thinned = jax.tree.map(lambda draws: draws[::DRAWS_PER_REPLICATE], parameters)
    checks = predictive.check(season, thinned, hurdle.chance_of_fire[::DRAWS_PER_REPLICATE], random)

    unlinked = fit_joint(joint.data.without_link(), random)
    can_compare = unlinked.sample.convergence.passed
    return Details(
        parameters=ParameterEstimates(**estimates),
        count_inclusion=inclusion_chance(parameters.count_effect),
        size_inclusion=inclusion_chance(parameters.size_effect),
        checks=checks,
        zone_tests=independence.zone_tests(parameters.link),
        region_tests=independence.region_tests(joint, unlinked, random) if can_compare else RegionTests(),
    )
