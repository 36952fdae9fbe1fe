"""Filling in HTML templates. Every value is escaped, unless it is `Markup`, as a rendered template is.

Any package may keep templates in a `templates` folder of its own.
"""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

from firemap.language import tr, trn

PACKAGE_FOLDER = Path(__file__).parents[1]
BREAK_BESIDE_A_TAG = re.compile(r"(?<=[>}])\n\s*|\n\s*(?=[<{])")


class _JoinLines(Extension):
    """Drops the line breaks and indents beside tags, which a browser would show as spaces."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return BREAK_BESIDE_A_TAG.sub("", source)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(PACKAGE_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    extensions=[_JoinLines],
    auto_reload=False,
)
_ENVIRONMENT.globals.update(tr=tr, trn=trn)


def render(template: str, /, **values: object) -> Markup:
    """`template` is the file's path within the firemap package.

    >>> render("ui/templates/paragraph.html", kind="quiet", words="1 < 2")
    Markup('<p class="quiet">1 &lt; 2</p>')
    """
    return Markup(_ENVIRONMENT.get_template(template).render(values))
