"""What `init` makes of the names and values in agencies' tables. The records are invented."""

import shlex

import numpy as np
import pandas as pd
import pytest
import typer

import firemap
from firemap import InputError, printing
from firemap.cli.building import _value
from firemap.inputs import units
from firemap.inputs.questions import Undecided, as_option
from firemap.inputs.setup import causes
from firemap.inputs.setup.columns import preview
from firemap.inputs.setup.days_off import holidays_at
from firemap.inputs.setup.no_wildfires import values_to_skip
from firemap.study import load_study

COUNT = 900
RANDOM = np.random.default_rng(1)
START = pd.to_datetime([f"{year}-06-01" for year in RANDOM.integers(2016, 2021, COUNT)]) + pd.to_timedelta(
    RANDOM.integers(0, 90 * 24, COUNT), "h"
)
EAST, NORTH, CHANCE, FOREST_SHARE = RANDOM.uniform(size=(4, COUNT)).round(5)
SIZE = RANDOM.lognormal(0, 2, COUNT).round(2)
IN_OREGON = {"lat": 44 + NORTH, "lon": -123 + EAST}
IN_PORTUGAL = {"lat": 40.5 + NORTH, "lon": -8.2 + EAST}


def dates(days_later=0, form="%Y-%m-%d %H:%M"):
    return (START + pd.Timedelta(days=days_later)).strftime(form)


def one_of(*choices, by=CHANCE):
    return np.array(choices)[np.minimum(by * len(choices), len(choices) - 1).astype(int)]


def written(folder, columns, name="fires.csv"):
    pd.DataFrame(columns).to_csv(folder / name, index=False)
    return folder / name


def initialised(folder, columns, **options):
    return load_study(firemap.init_study(written(folder, columns), out=folder / "study.toml", **options))


AMERICAN = "%m/%d/%Y %I:%M:%S %p"
OREGON = {
    "FireYear": START.year,
    "Area": one_of("EOA", "SOA", by=EAST),
    "DistrictName": one_of("North Cascade", "South Cascade", "Douglas", "Klamath-Lake", by=NORTH),
    "Size_class": one_of("A", "B"),
    "Protected_Acres": SIZE * FOREST_SHARE,
    "EstTotalAcres": SIZE,
    "CauseBy": one_of("Lightning", "Motorist", "Recreationist", "Rancher"),
    "HumanOrLightning": one_of("Lightning", "Human", "Human", "Under Investigation"),
    "SpecificCause": one_of("Lightning", "Escaped prescribed burn", "Campfire", "Slash", "Fireworks"),
    "LatLongDD": "POINT (-123 44)",
    "Lat_DD": IN_OREGON["lat"],
    "Long_DD": IN_OREGON["lon"],
    "Control_DateTime": dates(3, AMERICAN),
    "Discover_DateTime": dates(1, AMERICAN),
    "ReportDateTime": dates(2, AMERICAN),
    "Ign_DateTime": dates(0, AMERICAN),
    "ModifiedDate": dates(300, AMERICAN),
}
PORTUGAL = {
    "Ano": START.year,
    "Mes": START.month,
    "Dia": START.day,
    "HoraInicio": dates(form="2024-01-01 %H:%M"),
    "AreaPov_ha": SIZE * FOREST_SHARE,
    "AreaTotal_ha": SIZE,
    "ClasseArea": "]0 a 1 ha[",
    "DataHora_Extincao": dates(1),
    "DataHora_PrimeiraIntervencao": dates(),
    "DataHoraAlerta": dates(),
    "X_Militar": 200_000 + 80_000 * EAST,
    "Y_Militar": 400_000 + 110_000 * NORTH,
    "Latitude": IN_PORTUGAL["lat"],
    "Longitude": IN_PORTUGAL["lon"],
    "CodCausa": one_of(51, 122, 448, 630),
    "TipoCausa": one_of("Natural", "Negligente", "Intencional", "Desconhecida"),
}
FIRE_TABLES = {
    "Oregon": (
        OREGON,
        {"date": "Ign_DateTime", "reported": "ReportDateTime", "size": "EstTotalAcres", "cause": "HumanOrLightning"}
        | {"lat": "Lat_DD", "lon": "Long_DD"},
    ),
    "Portugal": (
        PORTUGAL,
        {"date": "DataHoraAlerta", "size": "AreaTotal_ha", "cause": "TipoCausa", "lat": "Latitude", "lon": "Longitude"},
    ),
    "run together": (
        {"DHFIM": dates(1), "DATAALERTA": dates(), "AREAMATO": SIZE / 2, "AREATOTAL": SIZE},
        {"date": "DATAALERTA", "size": "AREATOTAL"},
    ),
    "Québec": (
        {"DATE_ETEIN": dates(4), "DATE_RAPPO": dates(1), "DATE_DÉBUT": dates(), "SUP_HA": SIZE},
        {"date": "DATE_DÉBUT", "reported": "DATE_RAPPO", "size": "SUP_HA"},
    ),
    "Spain": (
        {"extinción": dates(1), "detección": dates(), "superficie": SIZE, "time_ctrl": 90, "causa_supuesta": 1}
        | {"idcausa": one_of(100, 210, 400)},
        {"date": "detección", "size": "superficie", "cause": "idcausa"},
    ),
    "a start that is seldom known": (
        {"IgniteDateTime": dates().where(CHANCE < 0.3), "DiscoveryDate": dates(1), "Area": one_of("N", "S")},
        {"date": "DiscoveryDate"},
    ),
    "a total that only its values show": (
        {"fecha": dates(), "sup_uno": SIZE, "sup_tres": SIZE + CHANCE, "sup_otra": CHANCE},
        {"date": "fecha", "size": "sup_tres"},
    ),
    "one size in two units": (
        {"when": dates(), "Hectares": SIZE, "Acres": SIZE / 0.404686, "Origine": one_of("Foudre", "Humaine")},
        {"date": "when", "size": "Hectares", "cause": "Origine"},
    ),
}


@pytest.mark.parametrize("name", FIRE_TABLES)
def test_the_roles_in_a_table_of_fires(tmp_path, name):
    columns, roles = FIRE_TABLES[name]
    position = {} if "lat" in roles else IN_PORTUGAL
    found = preview(written(tmp_path, columns | position), "fires", {})
    assert (found.columns, found.questions) == (roles | {role: role for role in position}, ())


@pytest.mark.parametrize(
    ("others", "roles"),
    [
        ("TN TM FXY UX", {"date": "AAAAMMJJ", "station": "NUM_POSTE", "temp": "TX", "wind": "FFM", "rain": "RR"}),
        (
            "TemperaturaMínima TemperaturaMedia DirecciónViento TemperaturaSuelo",
            {"date": "FechaObs", "station": "CódigoEstación", "temp": "TemperaturaMáxima", "rh": "HR"}
            | {"wind": "VelocidadViento", "rain": "Precipitación"},
        ),
        ("temp_valid rajada_vento", {"date": "weather_date", "rh": "umidade_relativa_min", "rain": "chuva_mm"}),
    ],
)
def test_the_roles_in_a_table_of_weather(tmp_path, others, roles):
    columns = {name: RANDOM.uniform(0, 60, COUNT).round(1) for name in [*others.split(), *roles.values()]}
    columns[roles["date"]] = dates(form="%Y%m%d")
    found = preview(written(tmp_path, columns), "weather", {})
    assert (found.columns, found.questions) == (roles, ())


def test_one_file_gives_a_study_with_every_view(tmp_path):
    told = []
    study = initialised(tmp_path, OREGON, tell=told.append)
    assert (study.timezone, study.holidays, study.fires.units.size) == ("America/Los_Angeles", "US-OR", "acres")
    assert study.fires.causes == {"human": ["Human"], "lightning": ["Lightning"]}
    assert (study.region.zones.column, study.fires.skip) == ("DistrictName", {})
    assert study.analyses.keys() == {"occurrence", "fine_map", "large_fires", "susceptibility", "burned_area"}
    assert "elevation" in [layer.builtin for layer in study.layers]
    assert told[-1].startswith("The study lies in Oregon, United States")


@pytest.mark.parametrize("size", [np.full(COUNT, 0.1), np.where(START.year < 2020, SIZE, np.nan)])
def test_fire_size_is_left_out_where_it_could_not_be_built(tmp_path, size):
    assert "burned_area" not in initialised(tmp_path, {"date": dates(), "size": size} | IN_PORTUGAL).analyses


def test_what_is_withdrawn_stays_out_and_a_users_layers_come_first(tmp_path):
    layers = [{"name": "DEM", "path": str(tmp_path / "dem.tif")}]
    study = initialised(tmp_path, OREGON, settings={"region.zones": "", "burned_area": "", "layers": layers})
    assert (study.region.zones, "burned_area" in study.analyses, study.layers[0].path) == (None, False, "dem.tif")
    assert [layer.name for layer in study.layers] == ["DEM", "towns", "population", "ruggedness", "water"]


def test_equally_good_columns_stop_a_script_and_are_asked_about_at_a_terminal(tmp_path, monkeypatch, capsys):
    columns = {"date": dates(), "AreaPov_ha": SIZE, "AreaMato_ha": CHANCE} | IN_PORTUGAL
    with pytest.raises(Undecided) as stopped:
        initialised(tmp_path, columns)
    words = str(printing.as_options(stopped.value))
    assert f"AreaPov_ha: {SIZE[0]}, {SIZE[1]}, {SIZE[2]}\n      --set fires.columns.size=AreaPov_ha\n" in words
    assert not (tmp_path / "study.toml").exists()

    typed = iter(["7", "2"])
    monkeypatch.setattr(typer, "prompt", lambda words: next(typed))
    assert initialised(tmp_path, columns, ask=printing.ask).fires.columns.size == "AreaMato_ha"
    assert "3. None of these" in capsys.readouterr().out


def test_positions_without_names_and_sizes_that_may_be_acres_are_asked_about(tmp_path):
    asked = []

    def take_the_first(question):
        asked.append(question.setting)
        return question.candidates[0]

    columns = {"date": dates(), "one": IN_OREGON["lat"] + 1e-6, "two": -89.9 + EAST + 1e-6, "size": SIZE}  # Wisconsin
    study = initialised(tmp_path, columns, ask=take_the_first)
    assert asked == ["fires.columns.lat", "fires.units.size"]
    assert (study.fires.columns.lat, study.fires.columns.lon, study.fires.units.size) == ("one", "two", "acres")


@pytest.mark.parametrize("value", ["Área (ha)", "2020", "true", "it's $5", "", {"a b": ["1", 'x"y']}, {}])
def test_an_option_gives_back_its_value_through_a_shell(value):
    [option] = shlex.split(as_option("a.b", value))
    assert _value(option.removeprefix("a.b=")) == value


def test_causes_that_are_codes_stay_one_until_the_question_is_answered(tmp_path):
    columns = {"fecha": dates(), "causa": one_of(1, 4, 4)} | IN_PORTUGAL
    told = []
    assert initialised(tmp_path, columns, tell=told.append).fires.causes == {}
    assert """--set 'fires.causes={human = ["4"], lightning = ["1"]}'""" in told[0]
    answered = firemap.init_study(
        tmp_path / "fires.csv", out=tmp_path / "b.toml", ask=lambda asked: asked.candidates[1]
    )
    assert load_study(answered).fires.causes == {"human": ["4"], "lightning": ["1"]}


@pytest.mark.parametrize(
    ("lightning", "human", "unknown"),
    [
        ("Incendios naturales", "Quema de desechos", "No definida"),
        ("Rayo", "Negligencia", "Incendio reproducido"),
        ("Naturelle", "Malveillance", "Non renseignée"),
        ("Causas naturais", "Gás natural", "Reacendimento"),
        ("Lightning", "Non-lightning", "Not Specified"),
    ],
)
def test_causes_are_grouped_and_a_rare_one_gets_no_model(lightning, human, unknown):
    def grouped(human_fires):
        cause = np.repeat([lightning, human, unknown], [150, human_fires, 100])
        return causes.infer(pd.DataFrame({"cause": cause, "season": 2020}), {}).causes

    assert grouped(1000) == {"human": [human], "lightning": [lightning]}
    assert grouped(10_000) == {}


def test_false_alarms_and_prescribed_burns_but_not_escaped_ones(tmp_path):
    columns = {
        "Tipo": one_of("Florestal", "Agrícola", "Falso Alarme", "Queimada", "Fogo controlado"),
        "TipoCausa": one_of("Queimadas", "Intencional"),
        "FALSOALARME": one_of(0, 1),
        "Catégorie": one_of("Feu de forêt", "Brûlage dirigé", "Fausse alerte"),
        "General cause": one_of("Escaped prescribed burn", "Falsa alarma"),
        "Tipo de foco": one_of("Queimada", "Queimada", "Outro"),
    }
    skip = values_to_skip(preview(written(tmp_path, columns), "fires", {}).sheet)
    assert {column: set(marks) for column, marks in skip.items()} == {
        "Tipo": {"Falso Alarme", "Queimada", "Fogo controlado"},
        "FALSOALARME": {"1"},
        "Catégorie": {"Brûlage dirigé", "Fausse alerte"},
        "General cause": {"Falsa alarma"},
    }


@pytest.mark.parametrize(
    ("lon", "lat", "place"), [([-8.0], [42.8], "ES-GA"), ([-72.5], [47], "CA-QC"), ([-8, -3.7], [42.8, 40.4], "ES")]
)
def test_holidays_are_those_of_the_state_or_else_the_country(lon, lat, place):
    assert holidays_at(np.array(lon), np.array(lat)) == place


def test_a_column_whose_values_lie_anywhere_gives_no_zones(tmp_path):
    columns = {"date": dates(), "Unit": one_of("Engine 1", "Engine 2", "Engine 3")} | IN_PORTUGAL
    assert initialised(tmp_path, columns).region.zones is None


def test_places_match_in_any_spelling_and_the_rest_are_listed(tmp_path):
    places = {"nome": ["São Pedro do Sul", "Meda, A", "Peña", "Pena"], "lat": [40.7, 40.9, 41, 41.3], "lon": -7.6}
    names = one_of("SAO PEDRO  DO SUL", "A Mêda", "Peña", "Pena", "Atlântida")
    told = []
    options = {"places": written(tmp_path, places, "places.csv"), "settings": {"fires.columns.place": "Concelho"}}
    initialised(tmp_path, {"date": dates(), "Concelho": names, "n": range(COUNT)}, tell=told.append, **options)
    lacking = (names == "Atlântida").sum()
    assert told[0] == f"The table of places gives no position for {lacking} rows of the fires, which name 'Atlântida'."


def test_a_unit_that_contradicts_the_columns_name_is_refused(tiny):
    with pytest.raises(InputError, match="'EstTotalAcres' is in acres by its own name"):
        initialised(tiny.folder, OREGON, settings={"fires.units.size": "ha"})
    tiny.fires = tiny.fires.rename(columns={"size": "AreaHa"})
    tiny.edit("[fires]\n", '[fires]\ncolumns = { size = "AreaHa" }\nunits = { size = "acres" }\n')
    with pytest.raises(InputError, match=r'Set fires.units.size to "ha"'):
        firemap.check_study(tiny.write())


def test_a_unit_among_the_words_of_a_name():
    names = ("TotalHectares", "AreaKm2", "ha_quemadas", "Alpha", "has_size")
    assert [units.in_header("size", name) for name in names] == ["ha", "km2", "ha", None, None]
