import json
import socket
import subprocess
import sys

import pandas as pd
import pytest
import shapely

import firemap
from firemap.exports.catalogue import every_table
from tests.tiny import write_shapes


def run(*arguments):
    command = [sys.executable, "-m", "firemap", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", timeout=120)


def test_build_score_and_export(tiny, tmp_path_factory):
    study = tiny.write().rename(tmp_path_factory.mktemp("elsewhere") / "study.toml")
    built = run("build", study, "--out", tiny.out, "--data-dir", tiny.folder)
    assert (built.returncode, built.stderr) == (0, "")
    assert "900 read" in built.stdout

    scores = json.loads(run("score", tiny.out, "--alpha", 0, "--beta", 0, "--json").stdout)
    assert list(scores[0])[:8] == [
        "cause",
        "model",
        "rows",
        "observed",
        "predicted",
        "auc_pr",
        "log_score",
        "beta_score",
    ]
    assert [entry["beta_score"] for entry in scores] == pytest.approx([entry["log_score"] for entry in scores], 1e-5)

    for ending, read in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
        assert run("export", tiny.out, "predictions", "--out", tiny.folder / f"p.{ending}").returncode == 0
        rows = read(tiny.folder / f"p.{ending}")
        assert list(rows) == [
            "date",
            "cell",
            "lat",
            "lon",
            "zone",
            "cause",
            "fire",
            "constant",
            "climatology",
            "logistic",
        ]
        assert (len(rows), str(rows["date"].iloc[0])) == (2 * 122 * 20, "2019-05-01")
        assert rows.query("cause == 'human'")["constant"].sum() == pytest.approx(scores[0]["predicted"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("build nowhere.toml --out {folder}", "nowhere.toml"),
        ("score nowhere", "no firemap results"),
        ("serve nowhere", "no firemap results"),
        ("score {results} --alpha -1", "alpha must be a number above -1"),
        ("export {results} prediction --out {folder}/a.csv", "Did you mean 'predictions'"),
        ("export {results} zones --zone West --out {folder}/a.csv", "no choice of zone"),
        ("export {results} scores --out {folder}/a.xlsx", ".csv or .parquet"),
        ("export {results} map --date 2019-12-01 --out {folder}/a.csv", "no map for 2019-12-01"),
        ("export {results} evidence_map --out {folder}/a.csv", "no [susceptibility] table"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(tiny_results, tmp_path, arguments, words):
    done = run(*(word.format(results=tiny_results.folder, folder=tmp_path) for word in arguments.split()))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("serve", "--port", busy.getsockname()[1])
    assert done.returncode == 2
    assert "Choose another with --port" in done.stderr


@pytest.mark.parametrize("name", every_table())
def test_every_table_exports(demo, tmp_path, name):
    choices = {"cell": 7} if name in ("cell_season", "reasons") else {}
    firemap.export(demo, name, tmp_path / "table.parquet", **choices)
    assert len(pd.read_parquet(tmp_path / "table.parquet")) == len(firemap.table(demo, name, **choices))
    without_rows = ("warnings", "changes", "overrides", "override_scores")  # the demo has no forecaster
    assert name in without_rows or len(pd.read_parquet(tmp_path / "table.parquet")) > 0


def test_a_name_stays_text_in_a_spreadsheet(tiny):
    write_shapes(tiny.folder / "zones.gpkg", [shapely.box(0, 0, 2, 4), shapely.box(2, 0, 5, 4)], name=["=1+1", "-7"])
    results = tiny.build()
    for table in ("zones", "predictions"):
        firemap.export(results, table, tiny.folder / "out.csv")
        assert set(pd.read_csv(tiny.folder / "out.csv")["zone"]) - {"Whole region"} == {"'=1+1", "-7"}
