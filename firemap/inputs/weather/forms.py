"""Which of a run's files are pieces of one series. A day's rain may lie in two of them, so they are read together."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firemap.inputs.audit import Audit
from firemap.inputs.records import NoRows
from firemap.inputs.weather.grid_files import is_gridded
from firemap.inputs.weather.gridded import form_of_grid
from firemap.inputs.weather.request import Request
from firemap.inputs.weather.stations import form_of_table

Form = dict[str, object]  # what a file shows of itself. It leaves out what it is too short to show


def joined(requests: Sequence[Request]) -> list[Request]:
    """From a request for each file, one for each set of files of the same form."""
    if len(requests) == 1:
        return list(requests)
    sets: list[tuple[Form | None, list[Request]]] = []
    for request in requests:
        form = _form(request)
        for shared, members in sets:
            if form and shared and all(shared[aspect] == form[aspect] for aspect in shared.keys() & form.keys()):
                shared.update(form)
                members.append(request)
                break
        else:
            sets.append((form, [request]))
    return [replace(members[0], paths=[Path(str(member.spec.path)) for member in members]) for _, members in sets]


def _form(request: Request) -> Form | None:
    """None for a file that is whole in itself."""
    path = Path(str(request.spec.path))
    try:
        form = form_of_grid(path, request) if is_gridded(path) else form_of_table(path, request, Audit())
    except NoRows:
        return None
    return form and form | {"is_gridded": is_gridded(path), "settings": request.spec.model_dump(exclude={"path"})}
