"""The page's address holds every choice, so that a reload, a link and the Back button all keep them.

Choices are kept by name, never by position, so a link means the same after a model is added or removed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from firemap.language import tr
from firemap.ui import text

Query = dict[str, list[str]]


@dataclass
class _Session:
    """What the server knows of one browser's address."""

    latest: Query = field(default_factory=dict)
    outdated: list[Query] = field(default_factory=list)  # those that the latest has replaced
    in_force: dict[str, str] = field(default_factory=dict)  # the choices that this run has read, in words


def _session() -> _Session:
    return st.session_state.setdefault("address", _Session())


def _query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _changed(query: Query, changes: dict[str, object]) -> Query:
    changed = dict(query)
    for name, value in changes.items():
        if value is None:
            changed.pop(name, None)
        elif isinstance(value, list):
            changed[name] = [str(entry) for entry in value]
        else:
            changed[name] = [str(value)]
    return changed


def begin_run() -> None:
    session = _session()
    session.in_force.clear()
    if _query() in session.outdated:  # no control brought it, so the Back button did
        session.outdated.clear()


def catch_up() -> None:
    """For callbacks. A click just after a change still carries the address from before that change."""
    session = _session()
    if _query() in session.outdated:
        st.query_params.from_dict(session.latest)
    else:
        session.outdated.clear()


def replace(query: Query) -> None:
    """Change the whole address, in one history entry."""
    session = _session()
    session.outdated = [earlier for earlier in (*session.outdated, _query()) if earlier != query]
    session.latest = query
    st.query_params.from_dict(query)


def update(**changes: object) -> None:
    """Change several choices in one history entry. None removes a choice."""
    catch_up()
    replace(carried(**changes))


def carried(**changes: object) -> Query:
    """The current choices, for a link to another page. None leaves one out."""
    return _changed(_query(), changes)


def in_force() -> dict[str, str]:
    """The choices that the page has read so far, each in a few words."""
    return dict(_session().in_force)


def put_in_force(name: str, words: str | None) -> None:
    """Downloads are named after the choices in force."""
    if words:
        _session().in_force[name] = words
    else:
        _session().in_force.pop(name, None)


def choice(name: str, options: Sequence[str], default: str | None = None) -> str:
    value = st.query_params.get(name, "")
    if value not in options:
        value = default or options[0]
    put_in_force(name, f"{name}-{value}")
    return value


def number(name: str, default: float, low: float, high: float) -> float:
    try:
        value = float(st.query_params.get(name, math.nan))
    except ValueError:
        value = math.nan
    is_stated = low <= value <= high
    put_in_force(name, f"{name}-{value:.10g}" if is_stated else None)
    return value if is_stated else default


def bound(name: str, value: object, store: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and write a change to the address."""
    key = f"choice_{name}"
    st.session_state[key] = value

    def changed() -> None:
        if store:
            store(st.session_state[key])
        else:
            update(**{name: st.session_state[key]})

    return {"key": key, "on_change": changed}


def _as_text(look: dict[str, Any]) -> dict[str, Any]:
    """A widget's help is Markdown, as its label is."""
    return {**look, "help": text.label(look["help"])} if look.get("help") else look


def select(label: str, name: str, options: dict[str, str], default: str | None = None, **look: Any) -> str:
    """A picker among `options`, which maps values to what is shown for them."""
    value = choice(name, list(options), default)
    binding = bound(name, value)
    st.selectbox(text.label(label), list(options), format_func=options.__getitem__, **binding, **_as_text(look))
    return value


def select_many(label: str, name: str, options: dict[str, str], default: list[str], **look: Any) -> list[str]:
    values = _several(name, list(options), default)
    st.multiselect(label, list(options), format_func=options.__getitem__, **_bound_to_several(name, values), **look)
    return values


def switch_many(label: str, name: str, options: dict[str, str], default: list[str]) -> list[str]:
    values = _several(name, list(options), default)
    st.pills(
        text.label(label),
        list(options),
        selection_mode="multi",
        format_func=lambda option: text.plain(options[option]),
        **_bound_to_several(name, values),
    )
    return values


def _several(name: str, options: list[str], default: list[str]) -> list[str]:
    stated = st.query_params.get_all(name)
    values = [option for option in options if option in stated] or default
    put_in_force(name, "-".join([name, *values]))
    return values


def _bound_to_several(name: str, values: list[str]) -> dict[str, Any]:
    def store(chosen: list[str]) -> None:
        if chosen:
            update(**{name: chosen})
        else:
            st.toast(text.label(tr("At least one must stay chosen. Choose another first.")))

    # A copy: if a page reordered the widget's own list, Streamlit would take that for the viewer's doing.
    return bound(name, list(values), store)


def tabs(label: str, name: str, options: dict[str, str]) -> str:
    """Unlike Streamlit's own tabs, only the chosen one is worked out."""
    value = choice(name, list(options))
    st.segmented_control(
        text.label(label),
        list(options),
        format_func=lambda option: text.label(options[option]),
        label_visibility="collapsed",
        required=True,
        **bound(name, value),
    )
    return value


def switch(label: str, name: str, **look: Any) -> bool:
    is_on = st.query_params.get(name) == "on"
    put_in_force(name, name if is_on else None)
    binding = bound(name, is_on, lambda on: update(**{name: "on" if on else None}))
    st.toggle(text.label(label), **binding, **_as_text(look))
    return is_on
