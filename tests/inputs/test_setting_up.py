"""Errors' fields, uploads' names, drafts and the workspace, without a browser."""

import io
import pickle
import shutil

import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.analyses.occurrence.settings import Occurrence
from firemap.inputs import units, uploads
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import sizes
from firemap.inputs.records import NoRows, read_records
from firemap.inputs.setup import readiness, saving
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.infer import settle
from firemap.inputs.setup.survey import survey
from firemap.operations.forecast.files import remedy
from firemap.pipeline import job as build_job
from firemap.printing import as_options
from firemap.store import workspace
from firemap.store.workspace import Job
from firemap.study import Fires, load_study
from firemap.ui.new_study.messages import worded
from tests.conftest import ROOT
from tests.inputs.test_inputs import zipped

HEADER = "date,lat,lon,size\n"


def rows(date="2020-07-{:02}", lat="50", size="1"):
    return HEADER + "".join(f"{date.format(day)},{lat},-120,{size}\n" for day in range(1, 11))


def read(folder, path, audit=None, **settings):
    return read_records(Fires(path=path, **settings), "fires", [], Files(folder), audit or Audit(), None)


def proposed(draft):
    return settle(draft.stated(), survey(draft.stated(), draft.folder))


@pytest.fixture
def draft(tiny, monkeypatch):
    monkeypatch.setenv(workspace.VARIABLE, str(tiny.folder / "studies"))
    draft = Draft(workspace.new_study_folder())
    assert not draft.add("fires.path", [("Fire log.csv", io.BytesIO(tiny.fires.to_csv(index=False).encode()))], True)
    return draft


@pytest.fixture
def job(draft):
    draft.choose("period.season", ["05-10", "06-30"])
    saving.save(draft, proposed(draft), job := Job.new("Forêt"))
    return job


def test_an_error_keeps_its_fields_between_processes():
    error = NoRows("it is empty.", file="a.csv", setting="fires.path", remedy="Correct fires.path.")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (NoRows, "a.csv: it is empty. Correct fires.path.", vars(error))
    assert str(pickle.loads(pickle.dumps(InputError("Plain.")))) == "Plain."


def test_a_build_hands_back_the_fields_of_its_error(tiny, monkeypatch):
    monkeypatch.setattr(build_job, "_watch", lambda job: None)  # it would end the tests' own process
    tiny.edit("cell_km = 10", "cell_km = 0.1")
    tiny.edit('season = ["05-01", "06-30"]\ntrain = [2015', "train = [1990")
    job = Job(tiny.write().parent)
    with pytest.raises(InputError, match=r"study.toml: .*Raise region.cell_km"):
        build_job.run(job)
    assert (job.state, job.error.setting, job.error.file) == ("failed", "region.cell_km", str(job.study))
    assert worded(job.error).endswith("Raise “Cell (km)”.")
    assert "study.toml" not in worded(job.error)


@pytest.mark.parametrize(
    ("bad", "settings", "words"),
    [
        (rows(date="day {}th"), {}, "10 of 10 rows have a date"),
        (rows("2021-07-{:02}", size="9e9"), {}, "10 of 10 rows have an impossible size"),
        (
            rows(lat='"5,000"') + '2020-08-01,"1,5",1,1\n2020-08-02,1.5,1,1',
            {"crs": "EPSG:3005"},
            "in the coordinates column",
        ),
        (rows("2021-07-{:02}").replace("size", "what"), {}, "only one of them"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "z.csv"])
def test_of_several_files_the_one_at_fault_is_named(tmp_path, name, bad, settings, words):
    (tmp_path / "m.csv").write_text(rows())
    (tmp_path / name).write_text(bad)
    with pytest.raises(InputError, match=f"/{name}( and m.csv)?: {words}") as raised:
        sizes(read(tmp_path, "*.csv", **settings))
    assert raised.value.file.startswith(str(tmp_path / name))


def test_a_column_added_in_some_year_is_blank_in_the_others(tmp_path):
    early = "date,lat,lon\n2019-07-01,50,-120\n"
    zipped(tmp_path / "f.zip", {"2019.csv": early, "2020.csv": rows(size="3")})
    assert pd.Series(sizes(read(tmp_path, "f.zip", audit := Audit()))).fillna(-1).tolist() == [-1] + [3] * 10
    assert "f.zip (2019.csv) lacks 'size', which is taken as blank there." in audit.notes
    for early, words in (("date,lat,lon,ha\n2019-07-01,50,-120,4", "'size'"), ("date,lon\n2019-07-01,-120", "'lat'")):
        zipped(tmp_path / "f.zip", {"2019.csv": early, "2020.csv": rows()})
        with pytest.raises(InputError, match=rf"2019.csv\).*{words}"):
            read(tmp_path, "f.zip")


def test_uploads_keep_their_names_and_never_replace_one_another(tmp_path):
    names = ["../../Forêt.CSV", "C:\\x\\fore\u0302t.csv", ".hidden.csv", "a\n[b]*.csv", "con.csv", "é" * 300 + ".csv"]
    kept = [uploads.keep(name, io.BytesIO(str(at).encode()), tmp_path / "f") for at, name in enumerate(names)]
    expected = ["Forêt.csv", "forêt (2).csv", "hidden.csv", "a_[b]_.csv", "_con.csv", "é" * 60 + ".csv"]
    assert [path.name for path in kept] == expected
    assert uploads.keep("again.csv", io.BytesIO(b"0"), tmp_path / "f") == kept[0]
    assert sorted(path for path in tmp_path.rglob("*") if path.is_file()) == sorted(kept)


def test_a_saved_draft_reopens_with_its_choices_and_with_changes_by_hand(draft, job):
    assert (job.key, job.name, draft.exists) == ("foret-1", "British Columbia, Canada", False)
    edit = saving.reopen(job)
    assert edit.choices.chosen.keys() == {"name", "fires.path", "period.season"}
    edit.choose("region.cell_km", 7)
    by_hand = "seed = 5 # mine\n" + job.study.read_text().replace("models = ", "# models = ")
    job.study.write_text(by_hand)
    saving.save(saving.reopen(job), proposed(edit), job)
    study = load_study(job.study)
    assert (study.seed, study.region.cell_km, study.period.season) == (5, 7, ("05-10", "06-30"))
    assert "models" not in study.settings(Occurrence).model_fields_set
    assert (job.folder / saving.PREVIOUS).read_text() == by_hand
    assert firemap.check_study(job.study).summary


def test_an_edit_saved_as_a_new_study_leaves_the_first_as_it_was(job):
    first = job.study.read_text()
    edit = saving.reopen(job)
    edit.choose("region.cell_km", 7)
    saving.save(edit, proposed(edit), second := Job.new("Second"))
    assert job.study.read_text() == first
    job.remove()
    assert [found.key for found in workspace.jobs()] == ["second-1"]
    assert load_study(second.study).region.cell_km == 7
    assert firemap.check_study(second.study).summary


def test_each_command_words_a_remedy_for_itself():
    error = units.misread("it is too hot.", "weather", "temp", "degC")
    assert "Set weather.units.temp" in str(error)
    assert worded(error).startswith("It is too hot. Set “Temperature unit” under “Columns of the weather”.")
    with pytest.raises(InputError, match=r"^it is too hot. End the column's name"), remedy():
        raise error
    with pytest.raises(InputError, match="That takes a new build"), remedy():
        raise InputError("it has no date.", setting="fires.columns.date")
    assert "--stations" in str(as_options(InputError("it has no positions.", setting="weather.places")))


def test_an_edit_leaves_the_studys_files_alone_until_it_is_saved(job):
    files = sorted((job.folder / "files").rglob("*"))
    edit = saving.reopen(job)
    edit.add("fires.path", [("more.csv", io.BytesIO(rows().encode()))], True)
    edit.remove("fires.path", "Fire log.csv")
    assert [path.name for path in edit.files("fires.path")] == ["more.csv"]
    edit.discard()
    assert sorted((job.folder / "files").rglob("*")) == files


@pytest.mark.parametrize(
    ("choices", "setting"),
    [
        ({"region.cell_km": 0.15, "period.train": [1900, 2018]}, "region.cell_km"),
        ({"period.test": [2030, 2031]}, "period.test"),
        ({"period.season": ["09-01", "10-01"]}, "period.train"),
        ({"fires.causes": {"human": ["Arson"]}}, "fires.causes"),
    ],
)
def test_what_would_stop_a_build_is_found_before_it(draft, choices, setting):
    readiness.require_ready(proposed(draft))
    for key, value in choices.items():
        draft.choose(key, value)
    with pytest.raises(InputError) as raised:
        readiness.require_ready(proposed(draft))
    assert raised.value.setting == setting
    assert setting not in worded(raised.value)


def test_the_season_is_inferred_from_the_training_years_that_are_stated(draft):
    draft.choose("period.train", [2015, 2016])
    draft.choose("period.test", [2017, 2020])
    assert proposed(draft).settings["period"]["season"] == ["05-01", "06-30"]


def test_results_of_the_first_format_are_renamed_whole(tmp_path):
    job = Job(tmp_path)
    shutil.unpack_archive(ROOT / "tests/stored/format-1.zip", job.results)
    before = firemap.open_results(job.results)
    scores, forecast = firemap.score(before), before.manifest["forecast"]
    job.rename("Côte")
    after = firemap.open_results(job.results)
    assert (job.name, after.name, after.manifest["forecast"]) == ("Côte", "Côte", forecast)
    pd.testing.assert_frame_equal(firemap.score(after), scores)
