"""Whose briefing it is, and where their dashboard is."""

import base64

from markupsafe import Markup

from firemap.errors import InputError
from firemap.store.results import Results
from firemap.study.briefing import STORED_LOGO, web_address
from firemap.ui.templating import render


def _setting(results: Results, name: str) -> str:
    return (results.study.get("briefing") or {}).get(name) or ""


def agency(results: Results) -> Markup:
    """Its logo and name. Empty if the study states neither."""
    name = _setting(results, "agency")
    logo = base64.b64encode(results.built.file(STORED_LOGO)).decode() if _setting(results, "logo") else ""
    if not (name or logo):
        return Markup()
    return render("operations/briefing/templates/agency.html", name=name, logo=logo)


def public_address(results: Results, site: str | None = None) -> str:
    """The dashboard's, by default as the study states it. Empty if there is none."""
    site = site or _setting(results, "site")
    try:
        return web_address(site) if site else ""
    except ValueError as error:
        raise InputError(f"The site cannot be linked to: {error}") from None
