"""Controls that show a draft's value, and write a change to it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from firemap.inputs.setup.draft import Draft

NARROW, WIDE = 145, 305  # in pixels: two narrow controls and their gap make a wide one


def bound(draft: Draft, name: str, value: Any, store: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """Arguments for a control. By default `name` is the setting that it stores."""
    key = f"draft_{draft.folder.name}_{name}"
    # To send an unchanged value again would wipe out what is being typed at that moment.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    keep = store or partial(draft.choose, name)
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def typed(draft: Draft, setting: str, label: str, example: str) -> None:
    """Text that is inferred while it is blank."""

    def store(words: str) -> None:
        draft.choose(setting, words.strip() or None)

    value = str(draft.choices.chosen.get(setting, ""))
    st.text_input(label, placeholder=f"such as {example}", width=200, **bound(draft, setting, value, store))


def optional(
    draft: Draft, setting: str, label: str, options: Sequence[Any], unset: str, name: Callable[[Any], str] = str
) -> None:
    """A picker whose first entry, `unset`, leaves the setting to be inferred."""

    def store(option: Any) -> None:
        draft.choose(setting, None if option == "" else option)

    value = draft.choices.chosen.get(setting, "")
    st.selectbox(
        label,
        including(["", *options], [value]),
        format_func=lambda option: unset if option == "" else name(option),
        width=NARROW,
        **bound(draft, setting, value, store),
    )


def including(options: Sequence[Any], chosen: Sequence[Any]) -> list[Any]:
    """A choice stays in view when the files lack it, so that the message about it can be followed."""
    return list(dict.fromkeys([*options, *chosen]))


def as_texts(value: Any) -> list[str]:
    """A study file may give one value, or a number, where a control needs a list of texts."""
    return [str(item) for item in value] if isinstance(value, list) else [str(value)]
