import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.inputs.weather.stability import stability_indices
from tests.tiny import degrees

STRUCK = "observed_lightning"


def with_strikes(tiny):
    """Each lightning fire had strikes on its day or the one before."""
    fires = tiny.fires.query("cause == 'L'")
    dates = pd.to_datetime(fires["date"]) - pd.to_timedelta(np.arange(len(fires)) % 2, "D")
    strikes = pd.concat([fires.assign(date=dates + pd.Timedelta(hours=hour)) for hour in (14, 15)])
    strikes[["date", "lat", "lon"]].to_csv(tiny.folder / "strikes.csv", index=False)
    tiny.text += '[lightning]\npath = "strikes.csv"\n'
    return tiny


def test_strikes_improve_the_lightning_maps_and_follow_into_forecasts(tiny):
    results = with_strikes(tiny).build()
    scores = firemap.score(results).set_index(["cause", "model"])
    default = results.occurrence.default_model
    assert default != STRUCK
    assert scores.loc[("lightning", STRUCK), "log_skill"] > 0.3
    assert scores.loc[("lightning", STRUCK), "predicted"] == pytest.approx(scores["observed"].iloc[-1], 0.3)
    assert scores.loc["human", STRUCK].equals(scores.loc["human", default])

    weather = tiny.folder / "new.csv"
    tiny.season_after()[0].to_csv(weather, index=False)
    lon, lat = degrees(2.5, 2.5)
    rows = {"date": ["2021-05-09 14:00", "2021-05-09 15:00"], "lat": lat, "lon": lon}
    strikes = tiny.folder / "new_strikes.csv"
    pd.DataFrame(rows).to_csv(strikes, index=False)

    def ratio(results, date="2021-05-10"):
        day = firemap.table(results, "map", cause="lightning", date=date)
        return (day[STRUCK] / day[default]).to_numpy()

    assert ratio(firemap.forecast(tiny.out, weather=weather, issued="2021-05-10")) == pytest.approx(1)
    fed = firemap.forecast(tiny.out, lightning=strikes, issued="2021-05-10")
    assert ratio(fed).argmax() == 7
    assert ratio(fed)[7] > 3 * np.median(ratio(fed))
    assert ratio(fed, "2021-05-14") == pytest.approx(1)
    assert firemap.forecast(tiny.out, lightning=strikes, issued="2021-05-10").manifest == fed.manifest
    assert ratio(tiny.build()) == pytest.approx(ratio(fed))
    stuck = firemap.forecast(tiny.out, lightning=strikes, issued="2021-05-16")
    assert ratio(stuck, "2021-05-16") == pytest.approx(1)
    assert "has stopped updating" in " ".join(stuck.forecast.notes)


def test_the_indices_by_hand():
    aloft = {"t850": 20, "t700": 6, "t500": -12, "td850": 8, "td700": -2}
    found = stability_indices({name: np.array(value) for name, value in aloft.items()})
    assert found == {"k_index": 32, "total_totals": 52, "c_haines": 8}


def test_further_readings_are_predictors_in_a_build_and_in_a_forecast(tiny):
    busy = tiny.weather["date"].map(tiny.fires.query("cause == 'L'")["date"].value_counts()).fillna(0)
    tiny.weather = tiny.weather.assign(
        T850=288.15, td850=278.15, t500=258.15 - 3 * busy, Greenness=tiny.weather["temp"] / 40
    )
    tiny.edit('"weather.csv"', '"weather.csv"\nextra = { ndvi = "greenness" }\nunits = { upper_air = "K" }')
    tiny.text += 'weather = ["total_totals", "ndvi"]\n'
    results = tiny.build()
    assert firemap.score(results).set_index(["cause", "model"]).loc[("lightning", "logistic"), "log_skill"] > 0.05
    day = firemap.table(results, "map", date="2020-06-01")
    assert day["total_totals"].sub(50).mod(6).round(1).isin([0, 6]).all()

    weather = tiny.season_after()[0]
    new = tiny.folder / "new.csv"
    weather.drop(columns="Greenness").to_csv(new, index=False)
    with pytest.raises(InputError, match="no ndvi"):
        firemap.forecast(tiny.out, weather=new, issued="2021-05-10")
    weather.to_csv(new, index=False)
    assert firemap.table(firemap.forecast(tiny.out, weather=new, issued="2021-05-10"), "map")["logistic"].notna().all()
