import json
import os
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

import firemap
from firemap.study import load_study
from tests.browser.driver import Map, is_headed, pick, server, settle
from tests.inputs.test_init import as_an_agency_has_them
from tests.inputs.test_inputs import zipped
from tests.tiny import WEST, degrees, write_raster, write_shapes

BUILD_MS = 180_000


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    with server(sys.executable, "-m", "firemap", "serve", env=os.environ | {"FIREMAP_WORKSPACE": str(folder)}) as site:
        yield site, folder


@pytest.fixture
def studies(served):
    """The server's workspace, empty."""
    for entry in served[1].iterdir():
        shutil.rmtree(entry)
    return served[1]


@pytest.fixture
def new(served, studies):
    return f"{served[0]}/new"


def upload(page, label, *files):
    """Each file is a path, or a name and its content."""
    settle(page)
    given = [file if isinstance(file, tuple) else (file.name, file.read_bytes()) for file in files]
    payloads = [{"name": name, "mimeType": "application/octet-stream", "buffer": content} for name, content in given]
    page.get_by_test_id("stFileUploader").filter(has_text=label).first.locator("input").set_input_files(payloads)


def field(page, label):
    return page.get_by_label(label, exact=True).and_(page.locator("input"))


def enter(page, label, value):
    settle(page)
    field(page, label).fill(value)
    page.keyboard.press("Enter")


def button(scope, name):
    return scope.get_by_role("button", name=name).filter(visible=True)


def build_button(page):
    return page.get_by_role("button", name="Build", exact=True)


def listed_files(page):
    return page.locator("[class*=st-key-slot_] .file")


def alert(page):
    return page.get_by_test_id("stAlert").first


def says(locator, words):
    """Apart from the invisible characters that keep text from becoming a link."""
    expect(locator).to_contain_text(re.compile("\u2060?".join(map(re.escape, words)).replace("/", r"\/")))


def add_layers(page, tiny):
    """Heights, a table of points with a column to sum, and a raster of another place, which is removed again."""
    heights = np.add.outer(np.arange(40.0), np.arange(50.0)) * 10
    write_raster(tiny.folder / "coast_dem.tif", heights, 1000)
    write_raster(tiny.folder / "fuels.tif", heights % 3, 1000, west=WEST + 300_000)
    lon, lat = degrees(np.array([1, 4]), np.array([1, 3]))
    pd.DataFrame({"lat": lat, "lon": lon, "beds": [20, 300]}).to_csv(tiny.folder / "camps.csv", index=False)
    upload(page, "Further layers", *(tiny.folder / name for name in ("coast_dem.tif", "fuels.tif", "camps.csv")))
    says(alert(page), "fuels.tif: layer 'fuels' has nothing in the region")
    expect(build_button(page)).to_be_disabled()
    boxes = page.locator("[class*=st-key-layer_]")
    button(boxes.nth(1), "Remove").click()
    expect(boxes).to_have_count(2)
    expect(page.get_by_text("Built in: towns, population, ruggedness, water.")).to_be_visible()
    settle(page)
    boxes.last.get_by_role("combobox", name="Use it as").click()
    page.get_by_role("option", name="Sum of “beds” nearby").click()
    settle(page)
    field(boxes.last, "Layer’s name").fill("campers")
    page.keyboard.press("Enter")
    expect(page.locator("[class*=st-key-layer_][class*=campers]")).to_be_visible()
    settle(page)


def test_from_an_upload_to_a_painted_map(page, tiny, new, studies):
    fires, weather = as_an_agency_has_them(tiny)
    page.goto(new)
    upload(page, "Fires:", fires)
    expect(field(page, "Cause")).to_have_value("General Cause")
    upload(page, "Weather", weather)
    expect(page.get_by_text("temp in degF")).to_be_visible()
    expect(page.locator(".legendtext")).to_have_text(["Fires", "Boundary", "Weather"])
    pick(page, "Cause", "None")
    expect(page.get_by_text("All causes are taken as one.")).to_be_visible()
    enter(page, "Name", "../Coast <b>")
    add_layers(page, tiny)
    build_button(page).click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Build again").click()
    expect(page.get_by_text("Building:")).to_be_visible()
    page.reload()
    with page.expect_download(timeout=BUILD_MS) as download:
        button(page.locator(".st-key-job_coast-b-1"), "Results").click(timeout=BUILD_MS)
    download.value.save_as(saved := tiny.folder / download.value.suggested_filename)
    assert saved.name == "coast-b-1.zip"
    page.get_by_role("link", name="Open").click()
    Map(page).on("2020-06-30")
    is_headed(page, "../Coast <b>")
    own_layers = [layer for layer in load_study(studies / "coast-b-1/study.toml").layers if not layer.builtin]
    assert [(layer.name, layer.sum) for layer in own_layers] == [("elevation", None), ("campers", "beds")]
    for view in ("Daily map", "Fire size", "Large-fire potential", "Belief and uncertainty"):
        page.get_by_role("link", name=view).first.click()
        is_headed(page, view)
        settle(page)
    Map(page)
    expect(page.get_by_text("campers").first).to_be_visible()
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_text("Fire log.csv row")).not_to_have_count(0)

    page.goto(new)
    page.get_by_text("Open a results zip").click()
    upload(page, "Results that", saved)
    Map(page).on("2020-06-30")


def test_the_form_outlasts_a_bad_file_a_reload_and_another_page(page, tiny, new):
    tiny.fires["found"] = tiny.fires["date"]
    tiny.write()
    zipped(tiny.folder / "more.zip", {"more.csv": tiny.fires.to_csv()})
    page.goto(new)
    upload(page, "Fires:", tiny.folder / "fires.csv")
    expect(listed_files(page)).to_have_count(1)
    upload(page, "Weather", tiny.folder / "weather.csv")
    expect(page.locator(".legendtext")).to_have_text(["Fires", "Boundary", "Weather"])
    typed = {"Name": "Côte", "Season from": "05-10", "Cell (km)": "7", "Train from": "2016"}
    for label, value in typed.items():
        enter(page, label, value)
    pick(page, "Size unit", "acres")

    def is_all_there():
        expect(page.get_by_text("size in acres")).to_be_visible()
        expect(listed_files(page)).to_have_text(["fires.csv", "weather.csv"])
        for label, value in typed.items():
            expect(field(page, label)).to_have_value(value)
        expect(build_button(page)).to_be_enabled()

    upload(page, "Fires:", ("cut.zip", (tiny.folder / "more.zip").read_bytes()[:300]))
    says(alert(page), "Not added. cut.zip: the file is damaged")
    is_all_there()

    upload(page, "Fires:", ("notes.csv", b"who,what\nme,this\n"))
    says(page.get_by_test_id("stAlert").last, "notes.csv: there is no column 'date'")
    expect(build_button(page)).to_be_disabled()
    button(page.locator(".st-key-slot_fires_path"), "Remove").last.click()
    is_all_there()

    dates = page.get_by_test_id("stMultiSelect").filter(has_text="Date, or year").first
    dates.locator("input").press("Backspace")
    expect(dates).not_to_contain_text("date")
    pick(page, "Date, or year", "found")
    page.keyboard.press("Escape")
    expect(dates).to_contain_text("found")
    is_all_there()

    page.get_by_role("link", name="Scores").click()
    is_headed(page, "Scores")
    page.get_by_role("link", name="New study").click()
    is_all_there()
    page.reload()
    is_all_there()
    expect(dates).to_contain_text("found")

    button(page, "Start again").click()
    button(page, "Yes, empty it").click()
    expect(listed_files(page)).to_have_count(0)


def test_messages_name_the_users_file_and_the_pages_control(page, tiny, new):
    early, late = tiny.fires[:450], tiny.fires[450:]
    odd = late.assign(date=pd.to_datetime(late["date"]).dt.strftime("%j of %Y"))
    name = "Été *[x](y)* <i>.csv"
    page.goto(new)
    upload(page, "Fires:", ("a.csv", early.to_csv(index=False).encode()), (name, odd.to_csv(index=False).encode()))
    says(alert(page), "Été _[x](y)_ _i_.csv: 450 of 450 rows have a date that cannot be read")
    says(alert(page), "Set “Form of the dates” under “How the fires table is written”")
    page.get_by_text("How the fires table is written", exact=True).click()
    enter(page, "Form of the dates", "%j of %Y")
    expect(page.get_by_text("900 fires")).to_be_visible()

    for label, wrong, right, words in (
        ("Cell (km)", "0.1", "10", "the limit is 200,000. Raise “Cell (km)”."),
        ("Test to", "2023", "2020", "no records for the test seasons from 2021 to 2023"),
        ("Train to", "2020", "2018", "overlap"),
        ("Season to", "June", "06-30", "Check “Season from” and “Season to”"),
    ):
        enter(page, label, wrong)
        says(alert(page), words)
        expect(build_button(page)).to_be_disabled()
        enter(page, label, right)
        expect(build_button(page)).to_be_enabled()


def test_open_choices_are_picked_and_a_boundary_is_taken_from_a_larger_file(page, tiny, new):
    fires = tiny.fires.drop(columns="size").assign(
        lon=-tiny.fires["lon"],
        cause=tiny.fires["cause"].map({"H": 4, "L": 1, "U": 9}),
        burned_area=tiny.fires["size"],
        burnt_area=tiny.fires["size"] * 7 + 1,
    )
    halves = [shapely.box(0, 0, 2.5, 4), shapely.box(2.5, 0, 5, 4), shapely.box(5, 0, 9, 4)]
    write_shapes(tiny.folder / "districts.gpkg", halves, name=["West", "*East*", "Beyond"])
    page.goto(new)
    upload(page, "Fires:", ("fires.csv", fires.to_csv(index=False).encode()))
    expect(listed_files(page)).to_have_count(1)
    upload(page, "Boundary", tiny.folder / "districts.gpkg")
    questions = page.locator(".st-key-questions")
    says(questions, str(fires["burned_area"][0]))
    expect(build_button(page)).to_be_disabled()
    settle(page)
    questions.get_by_text("burned_area").click()
    expect(field(page, "Size")).to_have_value("burned_area")
    expect(page.locator(".finding")).to_contain_text("The study lies in British Columbia, Canada")
    expect(page.locator(".alert")).to_contain_text("with west for east")
    expect(build_button(page)).to_be_enabled()

    settle(page)
    questions.get_by_text("Code 1").click()
    expect(page.get_by_test_id("stMultiSelect").filter(has_text="Lightning causes")).to_contain_text("1")
    pick(page, "Areas to keep", "*East*")
    in_east = (tiny.fires["lon"] > degrees(2.5, 2)[0]).sum()
    expect(page.get_by_text(re.compile(rf"^({in_east - 1}|{in_east}|{in_east + 1}) fires, from"))).to_be_visible()
    page.reload()
    expect(questions.get_by_role("radio", checked=True)).to_have_count(2)
    expect(build_button(page)).to_be_enabled()


def test_a_workbook_with_a_sheet_a_year_and_a_column_added(page, tiny, new):
    with pd.ExcelWriter(book := tiny.folder / "log.xlsx") as writer:
        for year, fires in tiny.fires.groupby(tiny.fires["date"].str[:4]):
            (fires.assign(crew="A") if year == "2019" else fires).to_excel(writer, sheet_name=year, index=False)
    page.goto(new)
    upload(page, "Fires:", book)
    expect(page.get_by_text("900 fires")).to_be_visible()
    pick(page, "Sheet", "2019")
    says(alert(page), "A study needs two seasons")


def test_editing_and_renaming_keep_the_forecasts_and_removing_asks(page, tiny, new, studies):
    folder = studies / "tiny-1"
    shutil.copytree(tiny.write().parent, folder)
    firemap.build_study(folder / "study.toml", folder / "results")
    tiny.season_after()[0].to_csv(later := tiny.folder / "later.csv", index=False)
    firemap.forecast(folder / "results", weather=later, issued="2021-05-10")

    def issued():
        contents = firemap.open_results(folder / "results").contents
        return {path.name: path.read_bytes() for path in (contents / "forecast/issues").rglob("*") if path.is_file()}

    before = issued()
    assert before
    row = page.locator(".st-key-job_tiny-1")
    page.goto(new)
    button(row, "Rename").click()
    field(page, "New name").fill("**Côte** <b>")
    button(page, "Save the name").click()
    expect(row).to_contain_text("**Côte** <b> Built.")
    assert firemap.open_results(folder / "results").name == load_study(folder / "study.toml").name == "**Côte** <b>"

    button(row, "Edit").click()
    expect(listed_files(page)).to_have_text(["fires.csv", "weather.csv", "boundary.gpkg", "zones.gpkg"])
    enter(page, "Cell (km)", "20")
    build_button(page).click()
    expect(row).to_contain_text("Its issued forecasts would be lost, because the cells have", timeout=BUILD_MS)
    expect(row).to_contain_text("“Build as a new study”")
    expect(row.get_by_role("link", name="Open")).to_be_visible()

    button(row, "Edit").click()
    expect(field(page, "Cell (km)")).to_have_value("20")
    enter(page, "Cell (km)", "10")
    pick(page, "Size unit", "acres")
    expect(page.get_by_text("size in acres")).to_be_visible()
    build_button(page).click()
    expect(row).to_contain_text("Built.", timeout=BUILD_MS)
    rebuilt = firemap.open_results(folder / "results")
    assert rebuilt.study["fires"]["units"]["size"] == "acres"
    assert rebuilt.study["occurrence"]["models"] == ["constant", "climatology", "logistic"]
    assert issued() == before

    button(row, "Remove").click()
    expect(page.get_by_text("forecasts issued")).to_be_visible()
    assert folder.exists()
    button(page, "Yes, delete it").click()
    expect(row).to_have_count(0)
    assert not list(studies.iterdir())


def test_damaged_studies_are_listed_beside_the_others(page, tiny_results, new, studies):
    for key in ("whole", "manifest", "file", "study"):
        shutil.copytree(tiny_results.folder, studies / key / "results")
    (studies / "manifest/results/manifest.json").write_text(json.dumps([]))
    next((studies / "file/results").glob("v-*/cells.parquet")).unlink()
    for name in ("study.toml", "starting", "error"):
        (studies / "study" / name).write_bytes(b"\xff\x00[")
    page.goto(f"{new}?study=file")
    expect(page.locator(".st-key-job_whole")).to_contain_text("Tiny (whole) Built.")
    expect(page.locator(".st-key-job_manifest")).to_contain_text("manifest.json is missing or damaged")
    expect(page.locator(".st-key-job_file")).to_contain_text("cells.parquet is missing or damaged")
    button(page.locator(".st-key-job_file"), "Remove").click()
    button(page, "Yes, delete it").click()
    expect(page.locator(".st-key-job_file")).to_have_count(0)
    button(page.locator(".st-key-job_study"), "Edit").click()
    says(page.get_by_test_id("stAlert").last, "study.toml: not valid TOML")
