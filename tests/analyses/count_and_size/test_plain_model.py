"""The hand-written densities against the same model in plain NumPyro.

Each leaves out a constant, so it is their difference that must be the same at every point.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpyro.infer.util import log_density

from firemap.analyses.count_and_size.models import density, hurdle
from firemap.analyses.count_and_size.models.parameters import from_raw, part_lengths, split_raw
from firemap.analyses.count_and_size.models.season import joint_data
from firemap.analyses.count_and_size.settings import CountAndSize, Variant
from tests.analyses.count_and_size.joint_truth import simulate
from tests.analyses.count_and_size.plain_model import hurdle_model, joint_model

VARIANTS = CountAndSize(rounding=["M1", "M2", "M3"], effect=["independent", "ar1"]).variants
POINTS = 8
TOLERANCE = 0.01  # of a log density, in single precision

joint_by_point = jax.jit(jax.vmap(density.negative_log_posterior, (0, None)))


@pytest.fixture(scope="module")
def season():
    season = simulate(np.random.default_rng(1), [0.5, -0.5], days=40, effects=[0.3, 0])
    season.hectares[::7] = np.nan
    season.is_known[season.counts.sum(axis=1).argmin()] = False
    return season


def plain_sites(raw, data):
    """One point of the sampler's, by the names of the plain model."""
    parts = split_raw(raw, data)
    parameters = from_raw(raw, data)
    return {
        "count_effect": parameters.count_effect,
        "size_effect": parameters.size_effect,
        "count_level": parameters.count_level,
        "size_level": parameters.size_level,
        "log_size_spread": jnp.log(parameters.size_spread),
        "link": parameters.link,
        "logit_heaping": 1.7 * parts.heaping,
        "trend_steps": 0.5 * parts.trend_steps,
        "dispersion_steps": 0.3 * parts.dispersion_steps,
        "log_dispersion": parts.dispersion[0] - 0.5,
        "log_stationary_spread": 0.8 * parts.stationary_spread[0] - 1,
        "atanh_persistence": 0.8 * parts.persistence[0],
        "shocks": parts.shocks,
    }


@pytest.mark.parametrize(
    ("variant", "is_selecting", "is_linked"),
    [
        *((variant, False, True) for variant in VARIANTS),
        (Variant(), True, True),
        (Variant(), False, False),
    ],
)
def test_the_joint_density_is_that_of_the_plain_model(season, variant, is_selecting, is_linked):
    data = joint_data(season, variant, season.fires + 5, is_selecting)
    if not is_linked:
        data = data.without_link()
    # The sampler keeps the parameters that a variant has no use for. They are held at 0.
    is_unused = {"heaping": variant.rounding != "M3", "persistence": variant.effect != "ar1", "link": not is_linked}
    lengths = part_lengths(data)
    scales = {"count_effect": 0.1, "size_effect": 0.1} | {name: 0 for name in is_unused if is_unused[name]}
    scale = np.repeat([scales.get(name, 0.4) for name in lengths._fields], lengths)
    points = np.random.default_rng(2).normal(0, scale, (POINTS, len(scale))).astype(np.float32)

    def plain(raw):
        value, _ = log_density(joint_model, (data, variant, is_selecting, is_linked), {}, plain_sites(raw, data))
        return value

    expected = np.asarray(jax.jit(jax.vmap(plain))(points))
    assert np.ptp(expected) > 10
    assert np.ptp(expected + joint_by_point(points, data)) < TOLERANCE


@pytest.mark.parametrize("kind", ["zone", "shared"])
def test_the_density_of_the_hurdle_is_that_of_the_plain_model(season, kind):
    variant = Variant(hurdle=kind)
    data = hurdle.hurdle_data(season, variant)
    splines = season.zones if kind == "zone" else 1
    points = np.random.default_rng(3).normal(size=(POINTS, season.zones, 1 + data.spline_basis.shape[1]))
    points[:, splines:, 1:] = 0

    def both(raw):
        sites = {"level": 2.5 * raw[:, 0] - 1, "steps": 1.5 * raw[:splines, 1:]}
        plain, _ = log_density(hurdle_model, (data, variant), {}, sites)
        return plain, -hurdle.negative_log_posterior(raw.ravel(), data)

    expected, found = jax.device_get(jax.jit(jax.vmap(both))(points))
    assert np.ptp(expected) > 10
    assert np.ptp(expected - found) < TOLERANCE
