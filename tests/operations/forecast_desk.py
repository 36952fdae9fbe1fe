"""A tiny study whose season of 2021 is issued morning by morning, for forecasters to work on."""

import shutil

import firemap
from tests.tiny import Tiny

MORNING = "2021-05-20"


class Desk:
    def __init__(self, folder):
        self.tiny = Tiny(folder)
        self.tiny.edit('"constant", "climatology", "logistic"', '"climatology", "logistic"')
        self.out = self.tiny.out

    @classmethod
    def issued(cls, folder):
        desk = cls(folder)
        desk.tiny.build()
        desk.run()
        return desk

    def copy(self, folder):
        shutil.copytree(self.tiny.folder, folder)
        return Desk(folder)

    def run(self, morning=MORNING, warmer=0):
        weather, fires = self.tiny.season_after()
        files = {"weather": self.tiny.folder / "new.csv", "fires": self.tiny.folder / "reports.csv"}
        weather.assign(temp=weather["temp"] + warmer).to_csv(files["weather"], index=False)
        fires[fires["date"] < morning].to_csv(files["fires"], index=False)
        return firemap.forecast(self.out, issued=morning, fires_through="yesterday", **files)
