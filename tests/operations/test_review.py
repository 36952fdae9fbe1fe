import html
import shutil

import pytest

import firemap
from firemap import InputError
from firemap.operations.review.limits import limits
from tests.stored.format_1 import ARCHIVE


def reviewed(results, folder, **choices):
    firemap.review(results, folder / "review.html", **choices)
    return (folder / "review.html").read_text(encoding="utf-8").partition("<body>")[2]


def test_the_review_has_the_leaderboard_for_its_costs(tiny_results, tmp_path):
    page = reviewed(tiny_results, tmp_path, beta=9)
    for title in ("Data", "Split", "Scores", "Calibration", "Limits"):
        assert f"<h2>{title}</h2>" in page
    for score in firemap.score(tiny_results, beta=9)["beta_score"]:
        assert f"{score:.3e}" in page
    assert "2015 to 2018" in page


def test_the_limits_follow_the_study(tiny_results, demo):
    of_tiny = " ".join(limits(tiny_results))
    of_demo = " ".join(limits(demo))
    for words in ("only 2 seasons", "does not follow a trend", "today’s practice is not known"):
        assert words in of_tiny
        assert words not in of_demo
    assert "simulated" in of_demo
    assert "simulated" not in of_tiny


def test_a_model_that_expects_far_too_few_is_a_limit(tiny):
    is_training = tiny.fires["date"] < "2019"
    tiny.fires = tiny.fires[~is_training | (tiny.fires.index % 3 == 0)]
    assert "expects too few human fires over the test seasons as a whole" in " ".join(limits(tiny.build()))


def test_names_stay_text(tiny, tmp_path):
    name = "</script><img src=x>"
    tiny.edit('"Tiny"', f'"{name}"')
    page = reviewed(tiny.build(), tmp_path)
    assert "<img" not in page
    assert html.escape(name) in page


def test_only_firemaps_own_file_is_replaced(tiny_results, tmp_path):
    reviewed(tiny_results, tmp_path)
    (tmp_path / "elsewhere").mkdir()
    shutil.copy(tmp_path / "review.html", tmp_path / "elsewhere")  # so it has no receipt
    assert "β = 9." in reviewed(tiny_results, tmp_path / "elsewhere", beta=9)
    (tmp_path / "mine.html").write_text("my notes")
    with pytest.raises(InputError, match="firemap did not write it"):
        firemap.review(tiny_results, tmp_path / "mine.html")
    with pytest.raises(InputError, match=r"end the name with \.html"):
        firemap.review(tiny_results, tmp_path / "review.pdf")


def test_results_of_format_1_are_reviewed(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path / "results")
    assert "<h2>Calibration</h2>" in reviewed(tmp_path / "results", tmp_path)


def test_a_study_with_no_daily_maps_is_reviewed(tiny, tmp_path):
    tiny.text = tiny.text.partition("[occurrence]")[0] + "[burned_area]\n"
    page = reviewed(tiny.build(), tmp_path)
    assert "Burned area of the test fires" in page
    assert "<h2>Scores</h2>" not in page
