"""Messages in the reader's language. A message is a whole sentence or label in English, with named values in braces."""


def tr(message: str, /, **values: object) -> str:
    """
    >>> tr("Issued on {date}", date="2 Aug")
    'Issued on 2 Aug'
    """
    return message.format(**values)


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form that suits `count`, which the message may show as {count}.

    >>> trn("{count} fire", "{count} fires", 1200)
    '1,200 fires'
    """
    message = singular if count == 1 else plural
    return message.format(count=f"{count:,}", **values)


def mark(message: str) -> str:
    """Puts a constant in the catalogues. It is given to `tr` when it is shown."""
    return message
