import sys

import pandas as pd
from playwright.sync_api import expect

import firemap
from tests.browser.driver import pick, server, settle

NAME = "<b>Elm</b>"


def test_each_station_is_on_the_map_with_its_last_report_and_flags(page, tiny):
    tiny.use_fire_weather(months=(5, 6))
    tiny.build()
    weather = tiny.every_day[tiny.every_day["date"].between("2021", "2021-05-22")].replace({"station": {"Elm": NAME}})
    weather.loc[(weather["station"] == NAME) & (weather["date"] == "2021-05-19"), "temp"] = -21
    weather = weather[(weather["station"] != "Fir") | (weather["date"] < "2021-05-18")]
    weather.to_csv(tiny.folder / "new.csv", index=False)
    firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-20")

    with server(sys.executable, "-m", "firemap", "serve", tiny.out) as address:
        page.goto(address)
        expect(page.locator(".status")).to_contain_text(f"{NAME}: temperature of -21 °C on 19 May")
        page.get_by_role("link", name="Stations").click()
        expect(page.locator(".finding")).to_contain_text("5 of 6 stations reported.")
        marks = page.frame_locator(".st-key-pane_left iframe")
        expect(marks.locator(".station")).to_have_count(6)
        marks.locator(".station.silent").hover()
        expect(marks.locator(".leaflet-tooltip")).to_contain_text("FirSilent. 17 May 2021")
        expect(page.locator(".table").first.locator("tbody tr").first).to_contain_text(f"{NAME}Reading set aside19 May")

        pick(page, "Show", "Drought Code (DC)")
        settle(page)
        expect(page.locator(".js-plotly-plot", has_text="Drought Code").first).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Stations").last.click()
        assert pd.read_csv(download.value.path())["dc"].tolist() == firemap.table(tiny.out, "stations")["dc"].tolist()
