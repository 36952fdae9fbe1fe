"""Choosing α and β, directly or as the cost of a missed fire."""

from collections.abc import Callable

import streamlit as st

from firemap.analyses.occurrence.results.scores import ALPHA, BETA, cost_ratio
from firemap.ui import address, layout

# As in Phelps and Woolford (2021).
PRESET_ALPHA = 1
PRESET_BETAS = (9, 99, 999)
LOWEST = -0.99  # both must be above -1
# Beyond these a score underflows.
HIGHEST_ALPHA = 20.0
HIGHEST_BETA = 100_000.0


def choose() -> tuple[float, float]:
    """Draws the controls, and returns α and β."""
    alpha = address.number("alpha", ALPHA, LOWEST, HIGHEST_ALPHA)
    beta = address.number("beta", BETA, LOWEST, HIGHEST_BETA)
    address.put_in_force("alpha", f"alpha-{alpha:g}")
    address.put_in_force("beta", f"beta-{beta:g}")
    with layout.controls():
        _ratio_box(alpha, beta)
        _presets(alpha, beta)
        _parameter_box("α", "alpha", alpha, HIGHEST_ALPHA, lambda typed: _store(typed, beta))
        _parameter_box("β", "beta", beta, HIGHEST_BETA, lambda typed: _store(alpha, typed))
    return alpha, beta


def _ratio_box(alpha: float, beta: float) -> None:
    shown = cost_ratio(alpha, beta)
    st.number_input(
        "A missed fire costs as much as N false alarms",
        min_value=0.0,
        max_value=max(HIGHEST_BETA, shown or 0),
        value=None,
        step=1.0,
        format="%g",
        placeholder="No ratio unless α and β are above 0",
        width=300,
        **address.bound("ratio", shown, lambda false_alarms: _store_ratio(false_alarms, alpha)),
    )


def _presets(alpha: float, beta: float) -> None:
    def store(preset: int | None) -> None:
        if preset:
            _store(PRESET_ALPHA, preset)

    is_preset = alpha == PRESET_ALPHA and beta in PRESET_BETAS
    shown = int(beta) if is_preset else None
    st.segmented_control("Presets for N", PRESET_BETAS, size="large", **address.bound("preset", shown, store))


def _parameter_box(label: str, name: str, value: float, highest: float, store: Callable[[float], None]) -> None:
    st.number_input(label, LOWEST, highest, step=1.0, format="%g", width=125, **address.bound(name, value, store))


def _store(alpha: float, beta: float) -> None:
    address.update(alpha=f"{alpha:.10g}", beta=f"{beta:.10g}")


def _store_ratio(false_alarms: float | None, alpha: float) -> None:
    """β is α times the ratio. Where that would pass β's limit, α gives way, so that the ratio is the one typed."""
    if not false_alarms:
        return
    if alpha <= 0:
        alpha = ALPHA
    if alpha * false_alarms > HIGHEST_BETA:
        alpha = ALPHA
        st.toast(f"α is set to {ALPHA:g}, since β is α × N and cannot pass {HIGHEST_BETA:,.0f}.")
    _store(alpha, min(alpha * false_alarms, HIGHEST_BETA))
