"""Invisible components that carry a map's data to the browser, and its day and cell back."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _component() -> Callable[..., Any]:
    script = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")
    return st.components.v2.component("firemap_bridge", js=script)


def pack(header: dict[str, Any], body: bytes = b"") -> bytes:
    """A line of JSON, then raw bytes."""
    return json.dumps(header, separators=(",", ":")).encode() + b"\n" + body


def send(group: str, channel: str, message: bytes, on_report: Callable[[dict[str, Any]], None] | None = None) -> None:
    """Give the maps of `group` a message. Streamlit sends a large one only if the browser lacks it."""
    key = f"bridge-{group}-{channel}"

    def reported() -> None:
        report = st.session_state[key].get("report")
        if on_report and isinstance(report, dict):
            on_report(report)

    addressee = f"{group} {channel}\n".encode()
    component = _component()
    component(key=key, data=addressee + message, on_report_change=reported)
