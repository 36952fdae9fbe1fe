"""Choosing α and β, directly or as the cost of a missed fire."""

import streamlit as st

from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.ui import address, layout

PRESETS = (9, 99, 999)  # β at α = 1, as in Phelps and Woolford (2021)
# Beyond these a score underflows.
ALPHAS, BETAS = (-0.99, 20.0), (-0.99, 100_000.0)


def ratio(alpha: float, beta: float) -> float | None:
    """How many false alarms cost as much as one missed fire."""
    return beta / alpha if alpha > 0 and beta > 0 else None


def _store(alpha: float, beta: float) -> None:
    address.update(alpha=f"{alpha:.10g}", beta=f"{beta:.10g}")


def _store_ratio(false_alarms: float | None, alpha: float) -> None:
    """β is α times the ratio. Where that would pass β's limit, α gives way, so that the ratio is the one typed."""
    if not false_alarms:
        return
    if alpha <= 0:
        alpha = ALPHA
    if alpha * false_alarms > BETAS[1]:
        alpha = ALPHA
        st.toast(f"α is set to {ALPHA:g}, since β is α × N and cannot pass {BETAS[1]:,.0f}.")
    _store(alpha, min(alpha * false_alarms, BETAS[1]))


def choose() -> tuple[float, float]:
    alpha = address.number("alpha", ALPHA, *ALPHAS)
    beta = address.number("beta", BETA, *BETAS)
    address.put_in_force("alpha", f"alpha-{alpha:g}")
    address.put_in_force("beta", f"beta-{beta:g}")
    shown_ratio = ratio(alpha, beta)
    with layout.controls():
        st.number_input(
            "A missed fire costs as much as N false alarms",
            min_value=0.0,
            max_value=max(BETAS[1], shown_ratio or 0),
            value=None,
            step=1.0,
            format="%g",
            placeholder="No ratio unless α and β are above 0",
            width=300,
            **address.bound("ratio", shown_ratio, lambda false_alarms: _store_ratio(false_alarms, alpha)),
        )
        st.segmented_control(
            "Presets for N",
            PRESETS,
            size="large",
            **address.bound(
                "preset", int(beta) if alpha == 1 and beta in PRESETS else None, lambda n: _store(1, n) if n else None
            ),
        )
        look: dict = {"step": 1.0, "format": "%g", "width": 125}
        st.number_input(
            "α", ALPHAS[0], ALPHAS[1], **look, **address.bound("alpha", alpha, lambda value: _store(value, beta))
        )
        st.number_input(
            "β", BETAS[0], BETAS[1], **look, **address.bound("beta", beta, lambda value: _store(alpha, value))
        )
    return alpha, beta
