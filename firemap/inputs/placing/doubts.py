"""Refusing positions that cannot be settled, with the place where each reading puts them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from firemap.errors import InputError
from firemap.inputs.placing.readings import Points, read
from firemap.inputs.placing.words import place_of
from firemap.inputs.questions import Candidate, Question, undecided
from firemap.study.degrees import AS_WRITTEN, Reading

MOST_OFFERED = 4


@dataclass(frozen=True)
class Doubt:
    written: Points
    plain: Reading
    rivals: Sequence[Reading]
    table: str
    file: str

    def as_question(self) -> InputError:
        """While a study is being set up."""
        offered = list(self.rivals[:MOST_OFFERED])
        if read(self.written, self.plain).is_on_earth.mean() > 0.5:
            offered.append(self.plain)
        answers = [
            Candidate(str(reading), reading.in_words.capitalize(), (self._place(reading),)) for reading in offered
        ]
        wording = f"The positions are in doubt: {self._places}. Which is meant?"
        return undecided(Question(self._setting, wording, tuple(answers)), self.file)

    def as_error(self) -> InputError:
        likeliest = self.rivals[0] if self.rivals else self.plain
        advice = f"Check {self.table}.columns."
        if self.rivals:
            advice = f'Say which is meant, as in {self._setting} = "{likeliest}".'
        return InputError(
            f"its positions are in doubt: {self._places}.",
            file=self.file,
            setting=self._setting,
            example=str(likeliest),
            remedy=f"{advice} {self._to_stand}",
            file_remedy="Give decimal degrees, with west and south negative.",
        )

    def of_the_region_too(self) -> InputError:
        """The region lies in the sea along with the fires."""
        error = self.as_error()
        remedy = f"The region lies in the sea too, so correct region.boundary or let init draw it again. {error.remedy}"
        return replace(error, remedy=remedy)

    def of_shapes_or_metres(self, is_projected: bool) -> InputError:
        """No reading of degrees can put those right."""
        return replace(
            self.as_error(),
            setting=f"{self.table}.crs" if is_projected else f"{self.table}.path",
            action="Check",
            example="",
            remedy=f"Check the projection, and the order of the coordinates. {self._to_stand}",
        )

    @property
    def _setting(self) -> str:
        return f"{self.table}.degrees"

    @property
    def _to_stand(self) -> str:
        return f'If they are right as they are, set {self._setting} = "{AS_WRITTEN}".'

    @property
    def _places(self) -> str:
        described = [self.plain, *self.rivals[:MOST_OFFERED]]
        return "; ".join(f"{reading.in_words} they lie {self._place(reading)}" for reading in described)

    def _place(self, reading: Reading) -> str:
        return place_of(*read(self.written, reading))
