import csv
import datetime as dt
import gzip
import io
import json
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Transformer

import firemap
from firemap import InputError
from firemap.inputs import delimited, times, uploads, values
from firemap.inputs.audit import Audit
from firemap.inputs.delimited import read_delimited
from firemap.inputs.files import Files
from firemap.inputs.fires import group_hot_spots, sizes
from firemap.inputs.positions import degrees
from firemap.inputs.records import read_records
from firemap.inputs.sheets import read_sheets
from firemap.inputs.weather import read_days
from firemap.inputs.weather.rows import ABOUT
from firemap.store import archive
from firemap.study import Fires, Weather, load_study
from tests.inputs.test_inputs import points, zipped

PLACES = "code;nom;latitude;longitude\n06070;A;43,8;6,9\n7650;B;43,4;5,2\n8175;C;38,9;-1,8\n"


def fires(folder, text, timezone=None, **settings):
    (folder / "f.csv").write_text(text, encoding="utf-8")
    (folder / "places.csv").write_text(PLACES)
    records = read_records(Fires(path="f.csv", **settings), "fires", [], Files(folder), Audit(), timezone)
    group_hot_spots(records)
    table = pd.DataFrame(
        {"date": records.date.astype(str), "lat": records.lat, "lon": records.lon, "size": sizes(records)}
    )
    return table[records.ledger.kept].round(3).dropna(axis=1, how="all").to_numpy().tolist()


def weather(folder, text, timezone=None, path="w.csv", **settings):
    (folder / "w.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    (folder / "places.csv").write_text(PLACES)
    table = read_days(Weather(path=path, **settings), Files(folder), lambda lon, lat: 0 * lon, Audit(), timezone)
    return table.assign(date=table["date"].astype(str)).drop(columns=list(ABOUT)).round(2)


@given(
    st.lists(
        st.tuples(st.floats(-90, 90), st.text("abé, ;\"'|\n", max_size=8).map("x{}x".format)), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Feux de forêt\n\n", "sep=;\n"]),
)
def test_any_dialect_reads_back_what_was_written(rows, separator, encoding, ending, title):
    text = io.StringIO(title)
    text.seek(len(title))
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [("lat", "année", "n"), *((*row, 1) for row in rows)]
    )
    frame = read_delimited("t", lambda: io.BytesIO(text.getvalue().encode(encoding)), None).frame
    assert list(zip(values.numbers(frame["lat"], "t"), frame["année"], strict=True)) == rows


@given(
    st.binary(max_size=60) | st.text('ab1.,;"\n\r\t', max_size=60).map(str.encode),
    st.sampled_from(["csv", "zip", "xlsx", "gz"]),
)
def test_any_bytes_give_records_or_a_message(tmp_path_factory, content, ending):
    (folder := tmp_path_factory.getbasetemp()).joinpath(f"any.{ending}").write_bytes(
        b"date,lat,lon\n" * (len(content) % 2) + content
    )
    try:
        records = read_records(Fires(path=f"any.{ending}"), "fires", [], Files(folder), audit := Audit(), None)
    except InputError as error:
        assert f"any.{ending}" in str(error)
    else:
        assert audit.table().query("outcome == 'dropped'")["rows"].sum() + records.ledger.kept.sum() == len(
            records.date
        )


FORMS = [
    "%Y-%m-%d",
    "%Y/%m/%d %H:%M",
    "%d/%m/%Y",
    "%m/%d/%Y %I:%M:%S %p",
    "%d %B %Y",
    "%b %d, %Y",
    "%Y%m%d",
    "%Y%j",
    "%d-%b-%y",
]


@given(
    st.lists(st.datetimes(dt.datetime(1960, 1, 1), dt.datetime(2040, 1, 1)), min_size=1, max_size=5),
    st.sampled_from([*FORMS, "%y-%m-%d", "%d/%m/%y"]),
)
def test_a_date_is_read_right_or_refused(moments, form):
    try:
        read = times.Reader("f", "fires").dates(pd.DataFrame({"date": [moment.strftime(form) for moment in moments]}))
    except InputError as error:
        assert "date_format" in str(error)
        assert form.startswith(("%d/", "%m", "%y"))
    else:
        assert read.tolist() == [moment.date() for moment in moments]


@given(st.lists(st.integers(-(10**9), 10**9), max_size=5), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_grouped_numbers_read_the_same(cents, marks):
    written = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert values.numbers(pd.Series(written, dtype="str"), "f").tolist() == [amount / 100 for amount in cents]


def test_other_spellings_of_numbers_positions_and_dates():
    assert values.numbers(pd.Series(["1,234", "0.5", "x"]), "f")[:2].tolist() == [1234, 0.5]
    assert values.numbers(pd.Series(["1.234", "1,234", "0,5"]), "f").tolist() == [1234, 1.234, 0.5]
    written = pd.Series(
        ["120°30′W", "W 120 30.0", "-120:30:00", "1203000W", "120,5 w", "120°75'W", "120.5N"], name="lon"
    )
    np.testing.assert_array_equal(degrees(written, "f"), [-120.5] * 5 + [np.nan] * 2)
    days = ["1er août 2020", "1 de agosto de 2020", "Sat Aug 1st 2020", "1596283200000", "2020年8月1日", "44044"]
    assert set(times.Reader("f", "fires", timezone="UTC").dates(pd.DataFrame({"date": days})).astype(str)) == {
        "2020-08-01"
    }


def test_projected_positions_and_codes_for_missing(tmp_path):
    x, y = Transformer.from_crs(4326, 3005, always_xy=True).transform(-123, 50)
    text = f"date,Easting,Northing,size\n2020-07-01,{x},{y},999\n2020-07-02,{x},{y},2 acres\n"
    read = fires(tmp_path, text, crs="EPSG:3005", missing=["999.0"])
    assert (read[0][:3], np.isnan(read[0][3]), read[1][3]) == (["2020-07-01", 50, -123], True, 0.809)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,lat,lon\n2020-07-01,50,-120\ndate,lon,lat\n2020-07-02,-120,50\n", "row 3 is another header"),
        (
            'date,lat,lon,name\n2020-07-01,50,-120,"Big\n2020-07-02,51,-120,x\n2020-07-03,52,-120,"y"\n',
            "row 2 is never closed",
        ),
        ("date,lat,lon\n2020-07-01,50,1,-120,5\n", "more values than there are columns"),
        ("date,lat,lon\n03/04/2020,50,-120\n", "date column.*'03/04/2020'.*date_format"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        fires(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("YEAR,MONTH,DAY,LATITUDE,LONGITUDE,SIZE_HA,CAUSE\n2020,7,1,50,-120,2,H", [50, -120, 2]),
        (
            "year,fire_number,current_size,latitude,longitude,fire_start_date\n2020,A1,2,55,-115,2020-07-01 23:00:00",
            [55, -115, 2],
        ),
        ("LATITUDE,LONGITUDE,FIRE_SIZE,DISCOVERY_DATE,DISCOVERY_TIME\n33,-83,10,2459031.5,1610", [33, -83, 4.047]),
        (
            '"Un avis"\n"Critères =>";"de : 2020-01-01";"France"\nAnnée;Numéro;"Code INSEE";"Date de première alerte";'
            '"Surface parcourue (m2)";"Surface forêt (m2)"\n2020;4;06070;"2020-07-01 18:37:00";15000;0',
            [43.8, 6.9, 1.5],
        ),
    ],
)
def test_a_known_export_of_fires_needs_no_settings(tmp_path, text, expected):
    places = {"places": {"path": "places.csv"}} if "INSEE" in text else {}
    assert fires(tmp_path, text, **places) == [["2020-07-01", *expected]]


def test_hot_spots_become_fires_on_their_local_date(tmp_path):
    spreading = [
        f"{50 + 0.015 * day + step},-120,2020-07-0{2 + day},0{hour}30,9,0"
        for day in range(5)
        for step in (0, 0.004)
        for hour in (5, 9)
    ]
    others = ["51,-120,2020-07-03,2030,9,0", "51,-120,2020-07-20,2030,9,0", "52,-120,2020-07-03,2030,9,2"]
    text = "\n".join(["latitude,longitude,acq_date,acq_time,frp,type", *spreading, *others])
    assert fires(tmp_path, text, "America/Vancouver") == [
        ["2020-07-01", 50, -120],
        ["2020-07-03", 51, -120],
        ["2020-07-20", 51, -120],
    ]
    with pytest.raises(InputError, match=r"UTC.*timezone"):
        fires(tmp_path, text)


HOURS = pd.date_range("2020-06-30", "2020-07-01 23:00", freq="h")


def hourly(form, hours=HOURS):
    """The temperature is the hour, so it shows which was taken for noon."""
    return "\n".join(hour.strftime(form).format(hour.hour, hour.hour + 273.15) for hour in hours)


EXPORTS = {
    "eccc daily": (
        '\ufeff"Longitude (x)","Latitude (y)","Climate ID","Date/Time","Max Temp (°C)","Total Rain (mm)",'
        '"Total Precip (mm)","Spd of Max Gust (km/h)"\n"-119","50","112","2020-07-01","25","","2","<31"',
        {},
        {"lat": 50, "lon": -119, "temp": 25, "rain": 2},
    ),
    "eccc hourly": (
        "Longitude (x),Latitude (y),Climate ID,Date/Time (LST),Temp (°C),Rel Hum (%),"
        "Precip. Amount (mm),Wind Spd (km/h)\n" + hourly("-110,51,302,%Y-%m-%d %H:%M,{0},40,0.5,16"),
        {},
        {"lat": 51, "lon": -110, "temp": 12, "rh": 40, "wind": 16, "rain": 12},
    ),
    "power": (
        "-BEGIN HEADER-\nLocation: latitude  29.9   longitude 78.7\nT2M Temperature, at 2 Meters (C)\n-END HEADER-\n"
        "YEAR,MO,DY,T2M,RH2M,WS2M,PRECTOTCORR\n2020,6,30,-999,-999,-999,-999\n2020,7,1,9,57,10,1",
        {},
        {"lat": 29.9, "lon": 78.7, "temp": 9, "rh": 57, "wind": 36, "rain": 1},
    ),
    "open-meteo": (
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n52.5,13.4,38.0,0,GMT,GMT\n\n"
        "time,temperature_2m (°C),precipitation (inch)\n" + hourly("%Y-%m-%dT%H:%M,{0},0.1"),
        {"timezone": "Europe/Berlin"},
        {"lat": 52.5, "lon": 13.4, "temp": 11, "rain": 60.96},
    ),
    "raws": (
        "DATE      , MinT, MaxT, MnRH, Rain,\n07/01/2020,   51 ,   86 ,   12 , 0.10 ,",
        {"position": (34, -118)},
        {"lat": 34, "lon": -118, "temp": 30, "rh": 12, "rain": 2.54},
    ),
    "synop": (
        "numer_sta;date;ff;t;u;rr3;rr24;\n"
        + hourly("07650;%Y%m%d%H%M%S;5;{1};mq;1;mq;", HOURS[::3]).replace("288.15;mq;1", "288.15;mq;-0.1"),
        {"timezone": "Europe/Paris", "places": {"path": "places.csv"}},
        {"lat": 43.4, "lon": 5.2, "temp": 12, "wind": 18, "rain": 7},
    ),
    "aemet": (
        "Indicativo;Año;Mes;Dia;T.Max;Hora;Hora;Vel.media;Prec.\n8175;2020;7;1;9,2;13:10;Varias;2,5;Ip".encode(
            "latin-1"
        ),
        {"places": {"path": "places.csv"}},
        {"lat": 38.9, "lon": -1.8, "temp": 9.2, "wind": 9, "rain": 0},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_known_export_of_weather_gives_its_readings_in_standard_units(tmp_path, name):
    text, settings, expected = EXPORTS[name]
    as_given = weather(tmp_path, text, to_noon=False, **settings)
    assert as_given.set_index("date").loc["2020-07-01"].dropna().to_dict() == expected


def test_the_real_exports_are_recognised(shared, tmp_path):
    folder, counts = shared / "data" / "formats", {}
    for path in folder.glob("*.csv"):
        text = path.read_text(encoding="utf-8")
        if path.stem.startswith(("firms", "fpa")):
            counts[path.stem] = len(fires(tmp_path, text, "UTC"))
        elif not path.stem.startswith(("algerian", "bdiff")):
            counts[path.stem] = weather(tmp_path, text, "UTC", position=(1, 1))["temp"].count()
    assert 20 < counts["firms_modis_nrt"] < 300
    assert (counts["fpa_fod_11_columns"], counts["raws_fireplus_daily"], counts["eccc_hourly"]) == (400, 366, 24)
    assert (counts["meteofrance_synop"], counts["open_meteo_hourly"], counts["nasa_power_daily"]) == (31, 1, 365)


@pytest.mark.parametrize(("name", "accumulated"), [("w.nc", False), ("w.zarr", True)])
@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_a_grid_reads_like_stations(tmp_path, name, accumulated):
    hours = pd.date_range("2020-06-29", "2020-07-02", freq="h")
    rain = 0.001 * (hours.hour % 3 == 1)
    rain = pd.Series(rain).groupby((hours - pd.Timedelta("1h")).date).cumsum() if accumulated else rain
    fields = {
        "t2m": (hours.hour + 273.15, "K"),
        "d2m": (283.15, "K"),
        "u10": (3, "m s**-1"),
        "v10": (-4, "m s**-1"),
        "tp": (rain, "m"),
    }
    data = xr.Dataset(
        {
            n: (
                ("valid_time", "latitude", "longitude"),
                np.ones((len(hours), 2, 3)) * np.reshape(np.asarray(v), (-1, 1, 1)),
                {"units": u},
            )
            for n, (v, u) in fields.items()
        },
        {"valid_time": hours, "latitude": [50.0, 49.75], "longitude": [240.0, 240.25, 240.5]},
    )
    data.to_zarr(tmp_path / name) if accumulated else data.to_netcdf(tmp_path / name)
    day = weather(tmp_path, "", "America/Vancouver", name).query("date == '2020-07-01'")
    assert sorted(set(day["lon"])) == [-120, -119.75, -119.5]
    assert day[["temp", "rh", "wind", "rain"]].to_numpy() == pytest.approx(np.tile([20, 52.5, 18, 8], (6, 1)), abs=0.1)


def test_two_tables_that_could_be_meant_are_not_joined(tmp_path):
    zipped(
        tmp_path / "f.zip",
        {"fires.csv": "date,lat,lon,size\n2020-07-01,1,2,3", "weather.csv": "date,lat,lon,temp\n2020-07-01,1,2,3"},
    )
    with pytest.raises(InputError, match=r"Several tables.*sheet ="):
        read_records(Fires(path="f.zip"), "fires", [], Files(tmp_path), Audit(), None)
    assert (
        "size" in read_records(Fires(path="f.zip", sheet="fires.csv"), "fires", [], Files(tmp_path), Audit(), None).rows
    )


def test_a_study_file_keeps_its_names_in_any_usual_encoding(tiny):
    for name, encoding in (("炯缎焚端炯缎焚端", "utf-8"), ("Forêt", "cp1252"), ("Forêt", "utf-16")):
        (tiny.folder / "s.toml").write_text(tiny.text.replace("Tiny", name), encoding=encoding, newline="\r\n")
        assert load_study(tiny.folder / "s.toml").name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Cañamares", "ÁVILA", "°±½", "É", "L’Haÿ – Œuf"])
def test_a_lone_accent_is_read_wherever_a_block_of_the_file_ends(monkeypatch, encoding, name):
    text = "date,lat,place\n" + "2020-07-01,40,x\n" * 4 + f"2020-07-02,41,{name}\n" + "2020-07-03,42,y\n" * 9
    for block_bytes in range(80, 108, 4):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
        frame = read_delimited("t", lambda: io.BytesIO(text.encode(encoding)), None).frame
        assert frame["place"].tolist() == [*"xxxx", name, *"y" * 9]


def test_a_stated_encoding_is_used(tmp_path):
    (tmp_path / "f.csv").write_text("date,lat,lon,cause\n2020-07-01,50,20,Łódź", encoding="cp1250")
    records = read_records(Fires(path="f.csv", encoding="Windows-1250"), "fires", [], Files(tmp_path), Audit(), None)
    assert records.rows["cause"].tolist() == ["Łódź"]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_keeps_its_dates_numbers_and_text(tmp_path):
    rows = [
        ["Fires, by date, place, size and cause"],
        ["date", "reported", "size\n(ha)", "code"],
        [dt.date(2020, 7, 1), dt.date(2020, 7, 1), 1.234, "007"],
        [dt.date(2020, 7, 2), dt.datetime(2020, 7, 2, 14, 5), None, 'a\t"b'],
    ]
    (sheet,) = read_sheets(save_workbook(tmp_path / "f.xlsx", fires=rows))
    expected = pd.DataFrame(
        {
            "date": np.array(["2020-07-01", "2020-07-02"], "M8[s]"),
            "reported": [dt.date(2020, 7, 1), dt.datetime(2020, 7, 2, 14, 5)],
            "size (ha)": [1.234, np.nan],
            "code": ["007", 'a\t"b'],
        },
        index=[3, 4],
    )
    pd.testing.assert_frame_equal(sheet.frame, expected)


def test_sheets_of_typed_cells_and_of_text_are_one_table(tmp_path):
    header = ["date", "reported", "lat", "lon", "size"]
    save_workbook(
        tmp_path / "f.xlsx",
        typed=[header, [dt.date(2020, 7, 1), None, 50.5, -120, 1.234], [None, "03/04/2020", 51, -120, 2]],
        text=[header, ["02/07/2020", None, "52,5", "-120,0", "0,5"], [dt.date(2020, 7, 1), None, 50.5, -120, 1.234]],
        unsplit=[[",".join(header)], ["2020-07-05,,53,-120,4"]],
    )
    settings = Fires(path="f.xlsx", date_format="%d/%m/%Y")
    records = read_records(settings, "fires", [], Files(tmp_path), Audit(), None)
    kept = records.ledger.kept
    assert records.date[kept].astype(str).tolist() == ["2020-07-01", "2020-04-03", "2020-07-02", "2020-07-05"]
    assert np.isnat(records.time).all()
    assert records.lat[kept].tolist() == [50.5, 51, 52.5, 53]
    assert sizes(records)[kept].tolist() == [1.234, 2, 0.5, 4]


@pytest.mark.parametrize("is_one_sheet", [True, False])
def test_a_number_cell_among_text_with_decimal_commas_keeps_its_point(tmp_path, is_one_sheet):
    header = ["date", "lat", "lon", "size"]
    typed, text = ["2020-07-01", 50.5, -120, 1.234], ["2020-07-02", 52.5, -120, "0,5"]
    sheets = {"both": [header, typed, text]} if is_one_sheet else {"typed": [header, typed], "text": [header, text]}
    save_workbook(tmp_path / "f.xlsx", **sheets)
    records = read_records(Fires(path="f.xlsx"), "fires", [], Files(tmp_path), Audit(), None)
    assert sizes(records).tolist() == [1.234, 0.5]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_files_past_the_limits_are_refused_within_little_memory(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"date,lat,lon\n") + gzip.compress(b"0" * 10**8) * 41)
    (tmp_path / "b.csv").write_text("a," * 1999 + "a" + "\n" * 600_000)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "c.xlsx")
    zipped(tmp_path / "d.zip", {"f.csv": "x"})
    content = bytearray((tmp_path / "d.zip").read_bytes())
    content[content.rindex(b"PK\1\2") + 27] = 0xFE  # the stated size
    (tmp_path / "d.zip").write_bytes(content)
    script = """import pathlib, resource, firemap.inputs.sheets as sheets
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
for path in sorted(pathlib.Path().iterdir()):
    try: sheets.read_sheets(path)
    except ValueError as error: print(error)"""
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True, timeout=120).splitlines()
    assert ["limit" in line for line in lines] == [True] * 4


def kept(folder, name, content):
    return uploads.keep(name, io.BytesIO(content if isinstance(content, bytes) else content.encode()), folder / "kept")


def test_an_upload_cannot_lead_to_another_file(tiny):
    folder, secret = tiny.folder, tiny.write().with_name("fires.csv")
    layer = f'<OGRVRTLayer name="fires"><SrcDataSource>{secret}</SrcDataSource></OGRVRTLayer>'
    virtual = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    linked = json.dumps(
        {"type": "FeatureCollection", "crs": {"type": "link", "properties": {"href": str(secret)}}, "features": []}
    )
    zipped(folder / "v.zip", {"a.shp": virtual})
    with h5py.File(folder / "w.nc", "w") as file:
        file.create_dataset("t2m", (9,), "u1", external=[(str(secret), 0, 9)])
    refused = {"a.vrt": virtual, "a.geojson": virtual, "a.gpkg": virtual, "b.geojson": linked, "study.toml": ""}
    refused |= {name: (folder / name).read_bytes() for name in ("v.zip", "w.nc")}
    for name, content in refused.items():
        with pytest.raises(InputError, match=name):
            kept(folder / name.replace(".", "_"), name, content)

    points(tiny.fires).to_crs(3005).to_file(folder / "p.shp")
    zipped(folder / "p.zip", {f"../../out{part.suffix}": part.read_bytes() for part in folder.glob("p.*")})
    path = folder / kept(folder / "deep", "../[x].zip", (folder / "p.zip").read_bytes())
    assert read_sheets(path)[0].frame["lat"].tolist() == pytest.approx(tiny.fires["lat"].tolist())
    assert not [*folder.rglob("out.*"), *folder.parent.glob("out.*")]
    assert {name.split(".")[0] for name in zipfile.ZipFile(path).namelist()} == {"out"}


def test_results_pass_through_a_zip_that_cannot_write_elsewhere(tiny_results, tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(archive.as_zip(tiny_results)), "a") as packed:
        packed.writestr(f"{tiny_results.contents.name}/../../out.txt", "x")
    archive.unzip(content, "r.zip", tmp_path / "r")
    pd.testing.assert_frame_equal(firemap.score(tmp_path / "r"), firemap.score(tiny_results))
    assert not list(tmp_path.rglob("out.txt"))
    with pytest.raises(InputError, match=r"r.zip: it cannot be unpacked"):
        archive.unzip(io.BytesIO(b"x"), "r.zip", tmp_path / "s")


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (
            "date,lat,lon,Size (ha)\n2020-07-14,50,-120,9",
            {"columns": {"size": "Size (acres)"}, "units": {"size": "acres"}},
            9,
        ),
        ("date,time_utc,lat,lon,size\n2020-07-15,02:30,50,-120,9", {}, 9),
        ("DateTimeUTC,lat,Longitude (°W),size\n2020-07-15 02:30,50,120,9", {}, 9),
        ("date;lat;lon;Size (square metres)\nmar. 14 juil. 2020;50;-120;90000", {}, 9),
    ],
)
def test_what_a_header_says_is_believed(tmp_path, text, settings, expected):
    assert fires(tmp_path, text, "America/Edmonton", **settings) == [["2020-07-14", 50, -120, expected]]


def test_parts_of_a_table_are_never_lost_or_doubled(tmp_path):
    rows = [f"2020-07-{day},50,-120,1" for day in range(13, 20)]
    one, swapped = "\n".join(["date,lat,lon,size", *rows]), [f"2020-0{month}-07,50,-120,1" for month in range(1, 7)]
    day_first = [f"{day}/07/2020,50,-120,1" for day in range(13, 20)]
    for other, words in (
        (one.replace("lat", "breadth"), "no column 'lat'.*differ"),
        ("\n".join(["date,lat,lon,size", *day_first]), "in another file or sheet too"),
        ("\n".join(["date,lat,lon,size", *swapped, *day_first]), "swapped day and month"),
    ):
        zipped(tmp_path / "f.zip", {"a.csv": one, "b.csv": other})
        with pytest.raises(InputError, match=words):
            read_records(Fires(path="f.zip"), "fires", [], Files(tmp_path), Audit(), None)


@pytest.mark.parametrize(
    ("name", "rain"), [("rain", lambda n: 200 + n // 6), ("rain", lambda n: n % 24 // 5), ("Rain (24h)", lambda n: 4)]
)
def test_running_totals_of_rain_are_not_summed(tmp_path, name, rain):
    rows = [f"{hour},50,-120,{rain(n)}" for n, hour in enumerate(pd.date_range("2020-06-28", periods=120, freq="h"))]
    assert weather(tmp_path, "\n".join([f"date,lat,lon,{name}", *rows]))["rain"][-3:].tolist() == [4] * 3
