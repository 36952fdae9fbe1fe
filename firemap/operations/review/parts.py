"""The pieces that a review is made of. Each is HTML."""

from dataclasses import dataclass, field
from typing import NamedTuple

import plotly.graph_objects as go
import plotly.io as pio
from markupsafe import Markup

from firemap.ui import markup
from firemap.ui.templating import render


class Chart(NamedTuple):
    title: str
    how_to_read: str
    figure: go.Figure

    @property
    def html(self) -> Markup:
        """Plotly escapes the figure's text for its place in a script."""
        options = {"displayModeBar": False, "responsive": True}
        height = f"{self.figure.layout.height}px"
        return Markup(pio.to_html(self.figure, options, include_plotlyjs=False, full_html=False, default_height=height))


@dataclass
class Section:
    title: str
    parts: list[Markup] = field(default_factory=list)

    def add(self, part: Markup) -> None:
        self.parts.append(part)

    def subheading(self, words: str) -> None:
        self.add(Markup("<h3>{}</h3>").format(words))

    def finding(self, words: str, kind: str = "finding") -> None:
        self.add(markup.paragraph(words, kind))

    def note(self, words: str) -> None:
        self.add(markup.note(words))

    def points(self, sentences: list[str]) -> None:
        self.add(render("operations/review/templates/points.html", points=sentences))

    def charts(self, *charts: Chart) -> None:
        """Two abreast."""
        self.add(render("operations/review/templates/charts.html", charts=charts))

    def printed(self, words: str) -> None:
        """Lines as a command prints them, whose tables are set with spaces."""
        self.add(Markup("<pre>{}</pre>").format(words))
