from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import firemap
from firemap.analyses.susceptibility.results.belief import COMBINATIONS, WEIGHTINGS, Combiner, Masses, class_masses
from tests.tiny import write_raster, write_shapes

PIXELS = np.array([5000, 3000, 2000])
FIRES = np.array([10, 30, 60])


def combine(layers, way="dempster"):
    """Each layer's classes, taken as pixels."""
    return Combiner(layers, way)([np.arange(len(layers[0].belief), dtype=np.uint8)] * len(layers))


def test_jaafaris_weighting_matches_the_worked_example_and_is_rescaled():
    masses, rescaled = class_masses(PIXELS, FIRES, 0, "paper")
    assert masses.belief[:2] == pytest.approx([0.015625, 0.140625])
    assert rescaled.tolist() == [False, False, True]
    assert 0.84375 / masses.belief[2] == pytest.approx(1.17, abs=0.005)


def test_jaafaris_sum_is_the_mean_of_the_layers():
    first, second = (Masses(*np.array(pair)[:, None]) for pair in ((0.5, 0.2), (0.4, 0.4)))
    assert np.ravel(combine([first, second], "sum")) == pytest.approx([0.45, 0.3])


def test_masses_match_the_worked_example():
    masses, rescaled = class_masses(PIXELS, FIRES, discount=0)
    assert masses.belief == pytest.approx([0.046569, 0.234728, 0.718703], abs=1e-6)
    assert masses.disbelief == pytest.approx([0.547881, 0.301919, 0.150201], abs=1e-6)
    assert not rescaled.any()
    assert class_masses(PIXELS, FIRES, discount=50)[0].belief[0] == pytest.approx(0.046569 / 2, abs=1e-6)


@pytest.mark.parametrize(
    ("belief", "disbelief", "uncertainty", "plausibility"),
    [(0.00, 0.25, 0.75, 0.75), (0.29, 0.25, 0.46, 0.75), (0.54, 0.20, 0.26, 0.80), (0.18, 0.28, 0.54, 0.72)],
)
def test_uncertainty_and_plausibility_are_those_of_jaafari_et_al(belief, disbelief, uncertainty, plausibility):
    """Four classes of altitude in Table 1 of Jaafari et al. (2019).

    Its Bel and Dis cannot be checked: it gives no counts, and they do not sum to 1 as its equations 1 and 3 require.
    """
    masses = Masses(np.array(belief), np.array(disbelief))
    assert (masses.uncertainty, masses.plausibility) == pytest.approx((uncertainty, plausibility))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_masses_match_their_equations_in_exact_fractions(weighting):
    """Equations 1 to 4 of Jaafari et al. (2019), and the likelihood ratio, as docs/susceptibility.md states them."""
    pixels = [4100, 2700, 1900, 800, 500]
    with_fire = [31, 24, 22, 6, 9]
    total = Fraction(sum(pixels))
    fires = Fraction(sum(with_fire))
    weights_for = []
    weights_against = []
    for n, d in zip(map(Fraction, pixels), with_fire, strict=True):
        if weighting == "paper":
            weights_for.append((d / n) / ((fires - d) / (total - n)))
            weights_against.append(((n - d) / n) / ((total - fires - n + d) / (total - n)))
        else:
            weights_for.append((d / fires) / ((n - d) / (total - fires)))
            weights_against.append(((fires - d) / fires) / ((total - fires - n + d) / (total - fires)))
    masses, _ = class_masses(np.array(pixels), np.array(with_fire), 0, weighting)
    assert masses.belief == pytest.approx([float(weight / sum(weights_for)) for weight in weights_for])
    assert masses.disbelief == pytest.approx([float(weight / sum(weights_against)) for weight in weights_against])


def test_dempsters_rule_matches_its_definition_on_sets():
    """Each choice of one set from every layer gives the product of their masses to their intersection."""
    fire = frozenset({"fire"})
    no_fire = frozenset({"no fire"})
    pairs = [(0.29, 0.25), (0.36, 0.24), (0.47, 0.25), (0.11, 0.27), (0.21, 0.26)]
    layers = [{fire: belief, no_fire: disbelief, fire | no_fire: 1 - belief - disbelief} for belief, disbelief in pairs]
    joint = dict.fromkeys([*layers[0], frozenset()], 0.0)
    for sets in product(*layers):
        joint[frozenset.intersection(*sets)] += prod(layer[chosen] for layer, chosen in zip(layers, sets, strict=True))
    agreement = 1 - joint[frozenset()]
    combined = combine([Masses(np.array([belief]), np.array([disbelief])) for belief, disbelief in pairs])
    assert np.ravel(combined) == pytest.approx([joint[fire] / agreement, joint[no_fire] / agreement])


def test_fewer_fires_mean_more_uncertainty_even_with_two_classes():
    for classes in (2, 3):
        few, many = (class_masses(PIXELS[:classes], FIRES[:classes] * n // 10, discount=5)[0] for n in (1, 100))
        assert (few.uncertainty > many.uncertainty + 0.1).all()


def test_a_tiny_class_without_fire_is_not_the_most_believed():
    masses, _ = class_masses(np.array([5000, 3000, 1]), np.array([10, 30, 0]), discount=0)
    assert masses.belief.argmax() == 1


def test_dempsters_rule_by_hand_and_no_data_changes_nothing():
    first, second, nothing = (Masses(*np.array(pair)[:, None]) for pair in ((0.5, 0.2), (0.4, 0.4), (0.0, 0.0)))
    both = combine([first, nothing, second])
    assert np.ravel([both.belief, both.disbelief, both.uncertainty]) == pytest.approx(
        np.array([0.42, 0.24, 0.06]) / 0.72
    )


CLASSES = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 4000)), min_size=4, max_size=4)


@given(
    st.lists(CLASSES, min_size=1, max_size=7), *map(st.sampled_from, ([0, 5], WEIGHTINGS, COMBINATIONS)), st.randoms()
)
def test_masses_are_shares_of_one_in_any_order_of_layers(counts, discount, weighting, way, random):
    layers = [
        class_masses(fires + quiet, fires, discount, weighting)[0] for fires, quiet in np.transpose(counts, (0, 2, 1))
    ]
    for result in (*layers, combined := combine(layers, way)):
        assert ((np.array(result) >= 0) & (np.array(result) <= 1)).all()
        assert result.belief + result.disbelief + result.uncertainty == pytest.approx(1)
    np.testing.assert_allclose(combine(random.sample(layers, len(layers)), way), combined, atol=1e-9)


def test_evidence_has_its_own_pixels_and_counts_training_fires_only(tiny):
    image = np.repeat(np.array([[1, 1, 2, 2, 9]], "uint8"), 4, axis=0)
    write_raster(tiny.folder / "cover.tif", image, 10_000, nodata=9)
    write_shapes(tiny.folder / "road.gpkg", [shapely.LineString([(0, 0), (0, 4)])])
    layers = '[[layers]]\nname = "cover"\npath = "cover.tif"\ncategorical = true\nlabels = { 1 = "pine" }\n'
    layers += '[[layers]]\nname = "road"\npath = "road.gpkg"\nbreaks = [5, 20]\n'
    tiny.text = tiny.text.split("[occurrence]")[0] + layers + "[susceptibility]\npixel_m = 1000\n"
    classes = firemap.table(tiny.build(), "evidence_classes")
    assert classes["class"].tolist() == ["pine", "2", "up to 5 km away", "5 to 20 km away", "over 20 km away"]
    assert classes["pixels"].tolist() == [800, 800, 200, 600, 1200]

    pixels = firemap.table(tiny.out, "evidence_map")
    assert len(pixels) == 2000
    assert pixels["belief"].iloc[49] == pytest.approx(classes["belief"].iloc[-1])  # the road's evidence alone

    tiny.fires = tiny.fires[tiny.fires["date"] < "2019-05-15"]
    assert firemap.table(tiny.build(), "evidence_classes").equals(classes)


def test_one_fire_in_a_speck_of_a_class_does_not_drain_the_layers_belief():
    with_speck, _ = class_masses(np.r_[PIXELS, 1], np.r_[FIRES, 1], discount=5)
    assert with_speck.belief == pytest.approx([*class_masses(PIXELS, FIRES, discount=5)[0].belief, 0])
