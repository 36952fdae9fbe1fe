"""The sheet as its reader gets it. The PDF is read back by poppler."""

import io
import os
import re
import shutil
import subprocess
import sys
from html import unescape

import numpy as np
import pytest
import shapely
from PIL import Image
from pyproj import Geod

import firemap
from firemap import dates
from firemap.analyses.occurrence.views.still_page import Page
from firemap.language import Reader, reading_as
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.briefing.sheet import as_pdf, map_png, sheet
from firemap.store import places
from firemap.ui.map.scales import FIRE
from tests.tiny import Tiny, write_shapes

ZONES = [f"Forêt n°{number:02} de la vallée" for number in range(60)]
NOTE = "<b>Föhn</b> from noon: ≥ 35 °C – stay out"
AGENCY = """[briefing]
agency = "Wald & <Feuer>"
logo = "logo.png"
site = "https://fire.example.org/"
levels = ["Calm", "Wary", "Alarm"]
limits = [5, 10]
"""


def poppler(tool, pdf, *options):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on the PATH")
    return subprocess.run([tool, *options], input=pdf, capture_output=True, check=True).stdout.decode()


def pages_of(pdf):
    """The words of each, on one line."""
    return [" ".join(page.split()) for page in poppler("pdftotext", pdf, "-raw", "-", "-").split("\f")[:-1]]


@pytest.fixture(scope="module")
def sixty_zones(tmp_path_factory):
    """With a note, and with the quietest zone raised to the highest level."""
    tiny = Tiny(tmp_path_factory.mktemp("sixty"))
    column, row = np.divmod(np.arange(60), 6)
    boxes = shapely.box(column / 2, row * 4 / 6, (column + 1) / 2, (row + 1) * 4 / 6)
    write_shapes(tiny.folder / "zones.gpkg", boxes, name=ZONES)
    Image.new("RGB", (60, 30), "#00ff00").save(tiny.folder / "logo.png")
    tiny.edit("cell_km = 10", "cell_km = 5")
    tiny.text += AGENCY
    tiny.build()
    tiny.season_after()[0].to_csv(tiny.folder / "new.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dates, "today", lambda zone, longitude: np.datetime64("2021-05-20"))
        results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-20")
        quietest = chosen_briefing(results.current).zones["zone"].iloc[-1]
        firemap.note(tiny.out, NOTE, who="Duty desk")
        results = firemap.override(tiny.out, quietest, level="Alarm", reason="A <i>festival</i>", who="Duty desk")
    return chosen_briefing(results.current, issued="2021-05-20"), quietest


@pytest.mark.parametrize(("units", "paper", "scale"), [("metric", "A4", r"\d+ km"), ("us", "letter", r"\d+ mi")])
def test_five_zones_take_one_page(demo, units, paper, scale):
    briefing = chosen_briefing(demo.current)
    with reading_as(Reader(units=units)):
        pdf = as_pdf(briefing)
        html = sheet(briefing)
        said = [*briefing.opening, *briefing.hot_spots["near"], briefing.records, *briefing.basing_advice]
    (page,) = pages_of(pdf)
    assert f"({paper})" in poppler("pdfinfo", pdf, "-")
    for words in ("Wednesday 12 August 2026", "The days ahead", "W07", *demo.zones, *said):
        assert "".join(words.split()) in "".join(page.split())
    assert re.search(f'class="scale-bar">.*?>{scale}</text>', html)


def test_with_sixty_zones_page_one_is_whole_and_no_zone_is_dropped(sixty_zones):
    briefing, quietest = sixty_zones
    first, *further = pages_of(as_pdf(briefing))
    for words in ("Wald & <Feuer>", NOTE, "Duty desk", quietest, "model: Calm", "A <i>festival</i>", briefing.records):
        assert words in first
    assert all("Zone" in page.split() for page in further), "each page repeats the headings"
    today, ahead = " ".join(further).split("The days ahead")
    for zone in ZONES:
        assert zone in today
        assert zone in ahead


def test_the_sheet_has_the_logo_links_its_hot_spots_and_keeps_text_as_text(sixty_zones):
    briefing, _ = sixty_zones
    html = str(sheet(briefing))
    assert not {"<Feuer>", "<b>Föhn", "<i>festival"} & set(re.findall(r"<\w+>(?:Föhn|festival)?", html))
    assert NOTE in unescape(html)
    assert [address[:22] for address in re.findall(r' src="([^"]*)', html)] == ["data:image/png;base64,"]
    links = poppler("pdfinfo", as_pdf(briefing), "-url", "-")
    assert len(set(re.findall(r"https://fire.example.org/map\?date=2021-05-20\S+", links))) == len(briefing.hot_spots)
    assert 'href="https://other.example.org/map?study=b&amp;' in sheet(briefing, "https://other.example.org/?study=b")

    picture = Image.open(io.BytesIO(map_png(briefing))).convert("RGB")
    colours = {f"#{bytes(colour).hex()}" for count, colour in picture.getcolors(10**6) if count > 1000}
    assert "#00ff00" in colours
    assert colours & set(FIRE)


def test_an_issue_gives_the_same_files_on_another_day(sixty_zones, monkeypatch):
    briefing, _ = sixty_zones
    made = []
    for today in ("2021-05-21", "2023-01-01"):
        monkeypatch.setattr(dates, "today", lambda zone, longitude, today=today: np.datetime64(today))
        again = chosen_briefing(firemap.open_results(briefing.results.folder).current, issued="2021-05-20")
        made.append([as_pdf(again), sheet(again), map_png(again)])
    assert made[0] == made[1]


def test_a_server_with_no_fonts_shows_every_sign(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    signs = "é ñ ã ç ° ≥ – − × ▲ ’ ·"
    program = (
        "import sys; from firemap.operations.briefing import typesetting as t; "
        f"""sys.stdout.buffer.write(t.pdf({f'<p style="font-family: Source Sans">{signs}'!a}, t.A4, "2026-01-01"))"""
    )
    bare = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    pdf = subprocess.run([sys.executable, "-c", program], env=bare, capture_output=True, check=True).stdout
    assert "".join(pages_of(pdf)[0].split()) == "".join(signs.split())


def test_the_maps_scale_agrees_with_the_distance_on_the_ground(demo):
    page = Page(demo, places.background(demo))
    ends = demo.table("cells").iloc[[0, -1]]
    on_page = np.hypot(*np.diff(page.place(ends[["lat", "lon"]].to_numpy()), axis=0)[0])
    km = Geod(ellps="WGS84").line_length(ends["lon"], ends["lat"]) / 1000
    assert on_page / page.length_of_a_km == pytest.approx(km, rel=0.02)


def test_a_program_that_has_made_pdfs_ends_well(demo, tmp_path):
    script = "import firemap, sys\nfor l in ('en', 'fr'): firemap.briefing(sys.argv[1], f'{l}.pdf', language=l)"
    done = subprocess.run([sys.executable, "-c", script, demo.folder], cwd=tmp_path, check=False)
    assert done.returncode == 0
    assert (tmp_path / "fr.pdf").read_bytes().startswith(b"%PDF")
