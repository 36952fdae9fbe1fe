"""Which of a run's files are pieces of one series. A day's rain may lie in two of them, so they are read together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from firemap.inputs.audit import Audit
from firemap.inputs.records import NoRows
from firemap.inputs.weather.grid_files import is_gridded
from firemap.inputs.weather.gridded import form_of_grid
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.stations import form_of_table

Form = dict[str, object]  # what a file shows of itself. It leaves out what it is too short to show


@dataclass
class _Series:
    form: Form | None  # all that its files have shown between them
    requests: list[WeatherRequest]

    def fits(self, form: Form | None) -> bool:
        if not form or not self.form:
            return False
        return all(self.form[aspect] == form[aspect] for aspect in self.form.keys() & form.keys())

    def as_one_request(self) -> WeatherRequest:
        return replace(self.requests[0], paths=[Path(str(request.settings.path)) for request in self.requests])


def joined(requests: Sequence[WeatherRequest]) -> list[WeatherRequest]:
    """From a request for each file, one for each set of files of the same form."""
    if len(requests) == 1:
        return list(requests)
    all_series: list[_Series] = []
    for request in requests:
        form = _form(request)
        series = next((series for series in all_series if series.fits(form)), None)
        if series and series.form and form:
            series.form.update(form)
            series.requests.append(request)
        else:
            all_series.append(_Series(form, [request]))
    return [series.as_one_request() for series in all_series]


def _form(request: WeatherRequest) -> Form | None:
    """None for a file that is whole in itself."""
    path = Path(str(request.settings.path))
    try:
        form = form_of_grid(path, request) if is_gridded(path) else form_of_table(path, request, Audit())
    except NoRows:
        return None
    if not form:
        return None
    return form | {"is_gridded": is_gridded(path), "settings": request.settings.model_dump(exclude={"path"})}
