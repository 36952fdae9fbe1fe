"""The language and units that a new study proposes for its briefing."""

from firemap.inputs.setup.settings import Settings

# Countries whose fire services work in one of firemap's languages. One with several, such as Canada, keeps English.
COUNTRIES_OF_LANGUAGE = {
    "fr": "FR MC LU GF GP MQ RE YT NC PF BJ BF CD CG CI GA GN MG ML NE SN TG CF TD HT",
    "es": "ES AR BO CL CO CR CU DO EC GQ GT HN MX NI PA PE PR PY SV UY VE",
    "pt": "PT BR AO CV GW MZ ST TL",
}
WITH_US_UNITS = ("US", "PR", "GU", "VI", "AS", "MP")


def briefing_in(country: str | None) -> Settings:
    """The study's `[briefing]`, which is empty for English and metric units.

    >>> briefing_in("CL"), briefing_in("US"), briefing_in("CA")
    ({'language': 'es-CL'}, {'units': 'us'}, {})
    """
    settings: Settings = {}
    for language, countries in COUNTRIES_OF_LANGUAGE.items():
        if country in countries.split():
            settings["language"] = f"{language}-{country}"
    if country in WITH_US_UNITS:
        settings["units"] = "us"
    return settings
