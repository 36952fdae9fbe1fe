import shutil

import numpy as np
import pandas as pd
import pytest

import firemap
from tests.store.test_store import snapshot
from tests.test_cli import run


@pytest.fixture
def folder(tiny_results, tmp_path):
    return shutil.copytree(tiny_results.folder, tmp_path / "copy")


@pytest.fixture
def rows(tiny_results):
    return firemap.table(tiny_results, "predictions")


def add(folder, table, name="mine", save=None, **options):
    path = folder.parent / "mine.csv"
    table.to_csv(path, **save or {"index": False})
    return firemap.add_model(folder, path, name=name, **options)


def test_a_copy_of_a_model_gets_that_models_scores_and_totals(folder, rows, tiny_results):
    default = tiny_results.manifest["occurrence"]["default_model"]
    rows.assign(p=rows[default]).sample(frac=1, random_state=0).to_parquet(folder.parent / "mine.parquet")
    assert run("add-model", folder, folder.parent / "mine.parquet", "--name", "From R").returncode == 0
    for name in ("scores", "daily_errors", "reliability", "by_season"):
        table = firemap.table(folder, name).set_index("model")
        pd.testing.assert_frame_equal(*(table.loc[[model]].reset_index(drop=True) for model in ("From R", default)))
    assert firemap.table(folder, "predictions")["From R"].equals(rows[default])
    assert firemap.table(folder, "map", date="2016-06-01")["From R"].isna().all()
    assert firemap.table(folder, "daily_errors", season=2016)["days"].tolist() == [61] * 3


@pytest.mark.parametrize(
    "save", [{"index": True}, {"index": False, "sep": ";", "decimal": ",", "float_format": "%.8e"}]
)
def test_files_as_r_writes_them_are_read(folder, rows, save):
    results = add(folder, rows[["date", "cell", "cause", "logistic"]], save=save)
    np.testing.assert_allclose(firemap.table(results, "predictions")["mine"], rows["logistic"], rtol=1e-6)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (
            lambda rows: rows[2:],
            r"2 of the 4,880 scored rows are missing \(2019-05-01, cell 0, human; 2019-05-01, cell 1",
        ),
        (lambda rows: rows.assign(cell=rows["cell"] + 1), "244 of the 4,880 scored rows are missing"),
        (lambda rows: pd.concat([rows, rows[5:6]]), r"1 are given more than once \(2019-05-01, cell 5, human\)"),
        (
            lambda rows: rows.assign(p=rows["p"].mask(rows.index < 2, 1.5)),
            r"2 probabilities are outside 0 to 1 \(row 2: 1.5; row 3",
        ),
        (
            lambda rows: rows.assign(p=rows["p"].mask(rows.index == 7)),
            r"1 probabilities are blank or not numbers \(row 9: blank",
        ),
        (lambda rows: rows.drop(columns="cause"), "no column 'cause'"),
        (lambda rows: rows.assign(q=0.1), "not clear which column.*--column"),
    ],
)
def test_a_flawed_file_is_refused_with_counts_and_examples(folder, rows, spoil, words):
    before = snapshot(folder)
    with pytest.raises(firemap.InputError, match=f"mine.csv.*{words}"):
        add(folder, spoil(rows.assign(p=0.01)))
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    "name",
    [
        "gam",
        "Logistic",
        "fires",
        "temp",
        "../x",
        "=1",
        "a__b",
        "logistic_low",
        "",
        "days",
        "Random forest",
        "With observed lightning",
        "Lasso ensemble",
    ],
)
def test_a_name_that_would_collide_is_refused(folder, rows, name):
    with pytest.raises(firemap.InputError, match=r"is taken|cannot name a model"):
        add(folder, rows.assign(p=0.01), name)


def test_replacing_must_be_asked_for_and_removing_restores_the_results(folder, rows, tiny_results):
    add(folder, rows.assign(p=0.01))
    with pytest.raises(firemap.InputError, match="--replace"):
        add(folder, rows.assign(p=0))
    results = add(folder, rows.assign(p=0), replace=True)
    assert np.isfinite(firemap.score(results)["log_score"]).all()
    assert "4,880 probabilities" in firemap.table(results, "warnings")["warning"].item()
    assert firemap.remove_model(folder, name="mine").manifest == tiny_results.manifest


def test_the_column_is_never_mistaken(folder, rows):
    def stored(results):
        return firemap.table(results, "predictions")["My model"].mean()

    assert stored(add(folder, rows[["date", "cell", "cause", "logistic"]].assign(x=0.3), "My model")) == pytest.approx(
        0.3
    )
    again = firemap.table(folder, "predictions").rename(columns={"My model": "My.model"})
    with pytest.raises(firemap.InputError, match="not clear which column"):
        add(folder, again.assign(p=0.2), "My model", replace=True)
    assert stored(add(folder, again.assign(p=0.2), "My model", replace=True, column="p")) == pytest.approx(0.2)
    assert stored(add(folder, again.assign(**{"My.model": 0.1}), "My model", replace=True)) == pytest.approx(0.1)


def test_a_one_cause_study_takes_only_its_own_causes_rows(tiny, rows):
    tiny.edit(', lightning = ["L"]', "")
    tiny.build()
    with pytest.raises(firemap.InputError, match="2,440 of the 2,440 scored rows are missing"):
        add(tiny.out, rows.query("cause == 'lightning'").assign(p=0.1))
    assert "mine" in add(tiny.out, rows.assign(p=0.1)).models


def test_an_added_model_survives_a_rebuild_or_stops_it(tiny, rows):
    tiny.build()
    add(tiny.out, rows.assign(p=rows["cell"] / 100))
    tiny.edit("test = [2019", "test = [2020")
    kept = firemap.table(tiny.build(), "predictions")
    np.testing.assert_allclose(kept["mine"], kept["cell"] / 100, atol=1e-8)
    for old, new, words in (
        ("test = [2020", "test = [2019", "no probability for 2,440"),
        ('["H"]', '["H", "U"]', "causes have"),
        ("km = 10", "km = 5", "cells have"),
    ):
        tiny.edit(old, new)
        with pytest.raises(firemap.InputError, match=f"'mine' would be lost.*{words}"):
            tiny.build()
    assert "mine" in firemap.open_results(tiny.out).models
