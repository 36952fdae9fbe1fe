import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import firemap
from firemap.sources.reading import read_sources
from firemap.study import load_study
from tests.tiny import write_raster, write_shapes


def fires_read(tiny, name, save):
    tiny.edit('"fires.csv"', f'"{name}"')
    study = tiny.write()
    save(tiny.fires, tiny.folder / name)
    return read_sources(load_study(study), study, tiny.folder).fires


def dated(form):
    return lambda f, path: f.assign(date=pd.to_datetime(f["date"]).dt.strftime(form)).to_csv(path, index=False)


def day_numbers(fires):
    return fires["date"].to_numpy("M8[D]").astype(int)


def sexagesimal(degrees):
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return f"{minutes // 60:.0f}°{minutes % 60:.0f}'{seconds:.3f}\""


def points(fires):
    return gpd.GeoDataFrame(
        fires.drop(columns=["lat", "lon"]), geometry=shapely.points(fires[["lon", "lat"]]), crs=4326
    )


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def workbook(fires, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Fires"], "By": ["Us"]}).to_excel(book, sheet_name="Notes")
        for year, of_year in fires.assign(date=pd.to_datetime(fires["date"])).groupby(fires["date"].str[:4]):
            of_year.to_excel(book, sheet_name=year, startrow=2, startcol=1, index=False)


FORMS = {
    "f.csv.gz": lambda f, path: f.to_csv(path, index=False),
    "f.parquet": lambda f, path: f.assign(date=pd.to_datetime(f["date"])).to_parquet(path),
    "excel.csv": lambda f, path: f.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n"),
    "french.csv": lambda f, path: f.to_csv(path, index=False, sep=";", decimal=","),
    "f.tsv": lambda f, path: f.to_csv(path, index=False, sep="\t"),
    "loose.csv": lambda f, path: f.assign(cause=" " + f["cause"].str.lower()).rename(columns=" {}".format).to_csv(path),
    "shuffled [1].csv": lambda f, path: f.sample(frac=1, random_state=1).rename(columns=str.upper).to_csv(path),
    "part*.csv": lambda f, path: [f[n::2].to_csv(path.with_name(f"part{n}.csv"), index=False) for n in (0, 1)],
    "day_first.csv": dated("%d/%m/%Y"),
    "month_first.csv": dated("%m/%d/%Y 11:30 PM"),
    "mixed*.csv": lambda f, path: [
        dated(form)(f[n::2], path.with_name(f"mixed{n}.csv")) for n, form in enumerate(("%d/%m/%Y", "%m/%d/%Y"))
    ],
    "placeholder_ids.csv": lambda f, path: f.assign(id=np.where(f.index % 8, f.index, "Unknown")).to_csv(path),
    "compact.csv": dated("%Y%m%d"),
    "latin.csv": lambda f, path: f.assign(Lieu="Forêt").to_csv(
        path, index=False, encoding="cp1252", lineterminator="\r"
    ),
    "unicode.txt": lambda f, path: f.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "report.csv": lambda f, path: path.write_text(
        f"Fires, all causes\n\n{f[:400].to_csv(index=False)},,\n\n{f[400:].to_csv(index=False)}Total: 900"
    ),
    "f.xlsx": lambda f, path: workbook(f, path),
    "f.zip": lambda f, path: zipped(path, {"a/1.csv": f[:9].to_csv(), "2.csv": f[9:].to_csv(), "readme.txt": "Hello"}),
    "points.gpkg": lambda f, path: points(f).to_crs(4617).to_file(path),
    "serials.csv": lambda f, path: f.assign(date=day_numbers(f) + 25569.4).to_csv(path),
    "julian.csv": lambda f, path: f.assign(date=day_numbers(f) + 2440587.5).to_csv(path),
    "spelt.csv": dated("%a, %B %d, %Y"),
    "short.csv": dated("%d-%b-%y"),
    "two_digits.csv": dated("%d.%m.%y"),
    "of_year.csv": lambda f, path: (
        f.assign(Year=f["date"].str[:4], DOY=pd.to_datetime(f["date"]).dt.day_of_year).drop(columns="date").to_csv(path)
    ),
    "usual_names.csv": lambda f, path: f.rename(
        columns={"lat": "Latitude", "lon": "LONG", "date": "Start_Date"}
    ).to_csv(path),
    "acres.csv": lambda f, path: (
        f.assign(size=f["size"] / 0.40468564224).rename(columns={"size": "Size (acres)"}).to_csv(path)
    ),
    "minutes.csv": lambda f, path: f.assign(
        lat=f["lat"].map(sexagesimal) + "N", lon=f["lon"].map(sexagesimal) + " W"
    ).to_csv(path),
    "local.csv": dated("%Y-%m-%dT23:30:00-07:00"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tiny, tiny_results, name):
    fires = fires_read(tiny, name, FORMS[name])
    clean = tiny_results.table("fires")
    pd.testing.assert_frame_equal(fires, clean[fires.columns], check_dtype=False)


@pytest.mark.parametrize("stated", ["", 'date_format = "%Y-%m-%dT%H:%M:%SZ"'])
def test_utc_times_count_on_their_local_date(tiny, stated):
    tiny.edit("[fires]", f"[fires]\n{stated}")
    tiny.text = 'timezone = "America/Vancouver"\n' + tiny.text
    fires = fires_read(tiny, "utc.csv", dated("%Y-%m-%dT03:00:00Z"))
    assert fires["date"].max() == pd.Timestamp(tiny.fires["date"].max()) - pd.Timedelta(days=1)


def edit(old, new):
    return lambda tiny: tiny.edit(old, new)


def change(table, **columns):
    return lambda tiny: setattr(tiny, table, getattr(tiny, table).assign(**columns))


def layer(name, write):
    def add(tiny):
        write(tiny.folder / name)
        tiny.text += f'[[layers]]\nname = "x"\npath = "{name}"'

    return add


def split_weather(tiny):
    tiny.edit("weather.csv", "w[12].csv")
    tiny.weather[:3000].to_csv(tiny.folder / "w1.csv")
    tiny.weather[3000:].rename(columns={"rain": "precip"}).to_csv(tiny.folder / "w2.csv")


SQUARE = [shapely.box(0, 0, 1, 1)]
BAD_INPUT = {
    "missing file": (edit("fires.csv", "gone.csv"), "gone.csv: no such file.*fires.path"),
    "missing column": (lambda t: t.fires.pop("lat"), "fires.csv: there is no column 'lat'.*columns are 'date'"),
    "misnamed column": (edit("causes =", 'columns = { size = "sise" }\ncauses ='), "fires.csv.*Did you mean 'size'"),
    "metres": (change("fires", lat=812_000.0), "fires.csv.*decimal degrees"),
    "no crs": (layer("a.shp", lambda p: write_shapes(p, SQUARE, crs=None)), "a.shp.*no coordinate reference.*Assign"),
    "no raster crs": (layer("a.tif", lambda p: write_raster(p, np.ones((2, 2)), 9, crs=None)), "a.tif.*no coordinate"),
    "metres as degrees": (layer("a.geojson", lambda p: write_shapes(p, SQUARE, crs=None)), "a.geojson.*says degrees"),
    "layer elsewhere": (layer("a.tif", lambda p: write_raster(p, np.ones((2, 2)), 9, west=0)), "a.tif.*nothing in"),
    "not a map": (layer("a.gpkg", lambda p: p.write_text("hello")), "a.gpkg: not readable as a map"),
    "overlap": (edit("test = [2019", "test = [2018"), "study.toml.*overlap.*Start the test after"),
    "no training fires": (edit("[2015, 2018]", "[2001, 2004]"), "fires.csv.*no fires in the training.*period.train"),
    "unknown cause": (edit('["L"]', '["Lightning"]'), "fires.csv.*no fires of cause 'lightning'.*'H', 'L', 'U'"),
    "misspelt key": (edit("cell_km", "cel_km"), "study.toml: region: unknown key 'cel_km'. Did you mean 'cell_km'"),
    "misspelt model": (edit('"logistic"', '"logistik"'), "study.toml.*Did you mean 'logistic'"),
    "not toml": (edit('"Tiny"', "“Tiny”"), "study.toml: not valid TOML.*line 1"),
    "wrong type": (edit("cell_km = 10", 'cell_km = "ten"'), "region.cell_km.*number"),
    "degrees": (edit("EPSG:3005", "EPSG:4326"), "study.toml.*not in metres"),
    "web mercator": (edit("EPSG:3005", "EPSG:3857"), "distorts areas"),
    "zone column": (edit('name = "name"', 'name = "nam"'), "zones.gpkg.*Did you mean 'name'"),
    "no ffmc": (edit("[occurrence]", '[occurrence]\nweather = ["ffmc"]'), "'ffmc'.*cannot give"),
    "ambiguous dates": (change("fires", date="03/04/2016"), "fires.csv.*day or the month first.*date_format"),
    "unreadable dates": (change("fires", date="last May"), "fires.csv.*date that cannot be read"),
    "utc": (change("fires", date=lambda f: f["date"] + "T03:00:00Z"), "fires.csv.*UTC.*timezone"),
    "ambiguous comma": (change("fires", size="1,234"), "fires.csv.*decimals or thousands"),
    "files differ": (split_weather, "w2.csv and w1.csv: only one of them has a column 'rain'"),
    "three days": (edit('"06-30"', '"05-03"'), "12 training days have both weather and fire records, and it takes 28"),
    "mostly undated": (
        change("fires", date=lambda f: f["date"].where(f.index % 3 == 0)),
        "600 of its 900.*600: no date",
    ),
    "kelvin": (change("weather", temp=lambda w: w["temp"] + 273), "weather.csv.*weather.units.temp"),
    "fractions": (change("weather", rh=0.4), "weather.csv.*fractions"),
    "hourly": (change("weather", station="A", lat=52.3, lon=-125.8), "weather.csv.*one row per station and day"),
}


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("name", BAD_INPUT)
def test_bad_input_gets_one_message_with_the_file_cause_and_remedy(tiny, name):
    spoil, words = BAD_INPUT[name]
    spoil(tiny)
    with pytest.raises(firemap.InputError, match=words):
        tiny.build()
    assert not tiny.out.exists()


def test_a_region_past_the_limit_is_refused(tiny):
    write_shapes(tiny.folder / "boundary.gpkg", [shapely.box(0, 0, 50, 40)])
    tiny.edit("cell_km = 10", "cell_km = 0.1")
    with pytest.raises(firemap.InputError, match="20,000,000 cells; the limit is 200,000"):
        tiny.build()
