"""Messages in the reader's language. A message is a whole sentence or label in English, with named values in braces."""

from collections.abc import Mapping

from firemap.language import forms
from firemap.language.catalogue import PLACEHOLDER, catalogue
from firemap.language.reader import reader


def tr(message: str, /, **values: object) -> str:
    """What no catalogue has is shown as it is.

    >>> tr("Issued on {date}", date="2 Aug")
    'Issued on 2 Aug'
    """
    translation = catalogue(reader().language).translations.get(message)
    return filled(translation.forms[0] if translation else message, values)


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form that suits `count`, which the message may show as {count}.

    >>> trn("{count} fire", "{count} fires", 1200)
    '1,200 fires'
    """
    translation = catalogue(reader().language).translations.get(singular)
    if translation:
        form = translation.form_for(abs(int(count)))
        message = translation.forms[min(form, len(translation.forms) - 1)]
    else:
        message = singular if count == 1 else plural
    return filled(message, {"count": forms.digits(f"{count:,}"), **values})


def mark(message: str) -> str:
    """Puts a constant in the catalogues. It is given to `tr` when it is shown."""
    return message


def translated(labels: Mapping[str, str]) -> dict[str, str]:
    """A table of marked labels, as it is shown."""
    return {name: tr(label) for name, label in labels.items()}


def filled(message: str, values: Mapping[str, object]) -> str:
    """Unlike `str.format`, this looks up nothing but names, so a message cannot reach into a value.

    >>> filled("{zone} {zone.__class__}", {"zone": "North"})
    'North {zone.__class__}'
    """
    if not values:
        return message
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), message)


def translation_note() -> str:
    """To be shown wherever firemap's translations are. Empty in English, and in a language that an agency added."""
    if not catalogue(reader().language).has_built_in:
        return ""
    return tr("Translated from English by an AI model, and not checked by a translator.")
