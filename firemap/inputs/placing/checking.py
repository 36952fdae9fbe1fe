"""Putting a table's positions right, with each change in the audit, or refusing them with the place named."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firemap.errors import InputError
from firemap.inputs.files import short_name
from firemap.inputs.placing import choosing, evidence, readings, slips
from firemap.inputs.placing.choosing import FEWEST_TO_JUDGE, Verdict
from firemap.inputs.placing.doubts import Doubt
from firemap.inputs.placing.readings import Points
from firemap.inputs.placing.words import place_of
from firemap.inputs.positions import DECIMALS_KEPT
from firemap.inputs.records import Records, Within
from firemap.names import OUTLINE
from firemap.study.degrees import Reading

BY_DIGITS = "their digits show it"


def check_positions(records: Records, within: Within, is_real: bool = True) -> None:
    """Change the records' positions in place. A region that is not real has no land to check them against."""
    PositionCheck(records, is_real).settle_by_region(within)


@dataclass
class PositionCheck:
    records: Records
    is_real: bool = True
    can_ask: bool = False  # while a study is being set up, a doubt is a question

    def __post_init__(self) -> None:
        records = self.records
        self.written = Points(records.lon.copy(), records.lat.copy())
        self.placed = Points(records.lon, records.lat)  # the records' own arrays
        self.is_stated = records.settings.degrees is not None
        self.are_fires = records.table == "fires"
        # A map's shapes and a projection's metres leave no doubt of sign or form.
        self.can_reread = "lat" in records.rows or records.settings.places is not None
        if records.settings.crs or OUTLINE in records.read.sheets[0].header:
            self.can_reread = False

    @cached_property
    def _coast_error_km(self) -> float:
        return evidence.coast_error_km(self.written)

    def is_ashore(self, points: Points) -> np.ndarray:
        return evidence.is_ashore(points, self._coast_error_km) if self.is_real else points.is_on_earth

    def sample(self, span: slice) -> Points:
        """Of the positions as written. A station counts once, however many rows it has."""
        written = self.written.at(span)
        return written.sample() if self.records.table != "weather" else written.distinct()[1].sample()

    def plain_reading(self, sample: Points) -> Reading:
        if not self.can_reread:
            return Reading()
        usual = self.records.settings.degrees or self.records.files.degrees.get(self.records.table)
        return choosing.plain_reading(sample, Reading.parse(usual) if usual else None)

    def settle_by_region(self, within: Within) -> Verdict:
        """Each file is judged alone. Returns the verdict that they share, or else that they stand as written."""

        def in_region(points: Points) -> np.ndarray:
            is_inside = points.is_on_earth
            number_of_row, distinct = points.at(is_inside).distinct()
            if distinct.size:
                is_inside[is_inside] = within(*distinct)[number_of_row]
            return is_inside

        verdicts = []
        for sheet, _, span in self.records.read.by_sheet():
            sample = self.sample(span)
            if not sample.size:
                continue
            plain = self.plain_reading(sample)
            is_ashore = self.is_ashore if not self.is_stated else lambda points: points.is_on_earth
            verdict = choosing.by_region(sample, plain, in_region, is_ashore)
            if verdict.reading is None or (verdict.reading != plain and not self.can_reread):
                rivals = [verdict.reading] if verdict.reading else verdict.rivals
                if self.can_reread or not any(reading.form or reading.lacks_point for reading in rivals):
                    raise self.refusal(sample, plain, rivals, sheet.name)
                verdict = Verdict(plain)
            self.apply(verdict, span, sheet.name)
            self._refuse_region_at_sea(span, in_region, sheet.name)
            verdicts.append(verdict)
        is_shared = len({verdict.reading for verdict in verdicts}) == 1
        shared = verdicts[0] if is_shared else Verdict(Reading())
        reading = shared.reading or Reading()
        if reading != Reading() and not self.is_stated:  # a morning's few rows might not show it
            self.records.files.degrees.setdefault(self.records.table, str(reading))
        self.settle_slips(reading, in_region)
        return shared

    def _refuse_region_at_sea(self, span: slice, in_region: choosing.Test, file: str) -> None:
        """A boundary that was drawn around misread fires agrees with them."""
        if not self.are_fires or self.is_stated:
            return
        placed = self.placed.at(span).sample()
        is_inside = in_region(placed)
        judged = placed.at(is_inside) if is_inside.any() else placed.at(placed.is_on_earth)
        if judged.size >= FEWEST_TO_JUDGE and self.is_ashore(judged).mean() < 0.5:
            sample = self.sample(span)
            plain = self.plain_reading(sample)
            on_land = [
                reading
                for reading, points in readings.candidates(sample, plain).items()
                if self.can_reread and self.is_ashore(points).mean() >= choosing.GOOD_SHARE
            ]
            if on_land and is_inside.any():
                raise Doubt(sample, plain, on_land, self.records.table, file).of_the_region_too()
            raise self.refusal(sample, plain, on_land, file)

    def apply(self, verdict: Verdict, span: slice, file: str) -> None:
        reading = verdict.reading
        if reading is None or reading == Reading():
            return
        rows = np.arange(self.written.size)[span]
        if self._move(rows, reading, f"position read {reading.in_words}") and not self.is_stated:
            place = place_of(*self.placed.at(span).sample())
            is_usual = self.records.table in self.records.files.degrees
            grounds = verdict.grounds or ("the study's others are" if is_usual else BY_DIGITS)
            self.records.ledger.audit.note(
                f"The positions in {short_name(file)} are read {reading.in_words}, since {grounds}: {place}."
            )

    def _move(self, rows: np.ndarray, reading: Reading, reason: str) -> int:
        """Returns how many rows in use it changes."""
        moved = readings.read(self.written.at(rows), reading)
        is_changed = np.zeros(self.written.size, bool)
        is_changed[rows] = (moved.lon != self.placed.lon[rows]) | (moved.lat != self.placed.lat[rows])
        self.placed.lon[rows] = moved.lon
        self.placed.lat[rows] = moved.lat
        return self.records.ledger.note(is_changed & self.written.is_given, reason, outcome="kept")

    def settle_slips(self, reading: Reading, in_region: choosing.Test) -> None:
        """Put right the single rows that one reading alone fits, and drop the fires that are left at sea."""
        if self.records.table == "lightning":  # it strikes the sea too, and far beyond the region
            return
        is_at_sea = self._fires_at_sea()
        is_inside = in_region(self.placed)
        if self.can_reread:

            def fits(points: Points) -> np.ndarray:
                does_fit = in_region(points)
                does_fit[does_fit] = self.is_ashore(points.at(does_fit))
                return does_fit

            is_lost = is_at_sea | (self.written.is_given & ~self.placed.is_on_earth)
            for repair, rows in slips.repairs(self.written, self.placed, reading, is_inside, is_lost, fits).items():
                self._move(rows, repair, f"stray position put right {repair.in_words}")
                is_at_sea[rows] = False
        if not self.are_fires:
            return
        ledger = self.records.ledger
        ledger.drop(is_at_sea, f"at sea, over {self._coast_error_km:.0f} km from the coast")
        # A report that is dropped may still correct an earlier one, and must not count in a coastal cell.
        self.placed.lon[is_at_sea & is_inside] = np.nan
        self.placed.lat[is_at_sea & is_inside] = np.nan
        counts_to_360 = (self.placed.lon > 180) & self.placed.is_on_earth
        ledger.note(counts_to_360, "longitude over 180 read as west", outcome="kept")
        self.placed.lon[counts_to_360] = (self.placed.lon[counts_to_360] - 360).round(DECIMALS_KEPT)

    def _fires_at_sea(self) -> np.ndarray:
        is_at_sea = self.placed.is_given & self.placed.is_on_earth & self.are_fires
        if not is_at_sea.any():
            return is_at_sea
        judged_count = is_at_sea.sum()
        is_at_sea[is_at_sea] = ~self.is_ashore(self.placed.at(is_at_sea))
        if self.is_stated and is_at_sea.sum() > judged_count / 2:  # the study says that they do lie there
            is_at_sea[:] = False
        return is_at_sea

    def refusal(self, sample: Points, plain: Reading, rivals: Sequence[Reading], file: str) -> InputError:
        """It says where the positions lie by each reading."""
        doubt = Doubt(sample, plain, rivals, self.records.table, file)
        if not self.can_reread:
            return doubt.of_shapes_or_metres(is_projected=bool(self.records.settings.crs))
        return doubt.as_question() if self.can_ask and rivals else doubt.as_error()
