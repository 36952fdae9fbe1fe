"""The page's address holds every choice, so that a reload, a link and the Back button all keep them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from firemap.ui.text import plain


def carried(**changes: object) -> dict[str, str]:
    """The current choices, for a link to another page."""
    return st.query_params.to_dict() | {name: str(value) for name, value in changes.items()}


def update(**changes: object) -> None:
    """Change several choices in one history entry. None removes a choice."""
    merged = st.query_params.to_dict() | changes
    st.query_params.from_dict({name: str(value) for name, value in merged.items() if value is not None})


def choice(name: str, options: Sequence[str], default: str | None = None) -> str:
    value = st.query_params.get(name, "")
    return value if value in options else default or options[0]


def number(name: str, default: float, low: float, high: float) -> float:
    try:
        value = float(st.query_params.get(name, math.nan))
    except ValueError:
        return default
    return value if low <= value <= high else default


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


def select(label: str, name: str, options: dict[str, str], default: str | None = None, **look: Any) -> str:
    """A picker among `options`, which maps values to what is shown for them."""
    value = choice(name, list(options), default)
    st.selectbox(label, list(options), format_func=options.__getitem__, **bound(name, value), **look)
    return value


def select_many(label: str, name: str, options: dict[str, str], default: list[str], **look: Any) -> list[str]:
    values, widget = _many(name, list(options), default)
    st.multiselect(label, list(options), format_func=options.__getitem__, **widget, **look)
    return values


def switch_many(label: str, name: str, options: list[str], default: list[str]) -> list[str]:
    values, widget = _many(name, options, default)
    st.pills(label, options, selection_mode="multi", format_func=plain, **widget)
    return values


def _many(name: str, keys: list[str], default: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Stored as positions, since a name may hold any separator."""
    positions = st.query_params.get(name, "").split("-")
    values = [key for at, key in enumerate(keys) if str(at) in positions] or default

    def store(chosen: list[str]) -> None:
        update(**{name: "-".join(str(keys.index(key)) for key in chosen) or None})

    return values, bound(name, values, store)


def tabs(label: str, name: str, options: dict[str, str]) -> str:
    """Unlike Streamlit's own tabs, only the chosen one is worked out."""
    value = choice(name, list(options))
    st.segmented_control(
        label, list(options), format_func=options.__getitem__, label_visibility="collapsed", **bound(name, value)
    )
    return value


def switch(label: str, name: str, **look: Any) -> bool:
    value = st.query_params.get(name) == "on"
    st.toggle(label, **bound(name, value, lambda on: update(**{name: "on" if on else None})), **look)
    return value
