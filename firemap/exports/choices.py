"""The choices that the tables of several analyses have."""

import datetime as dt
from typing import Annotated, Any

from firemap.exports.tables import Choice

Date = Annotated[str | dt.date | None, Choice("YYYY-MM-DD; by default the latest day.")]
Season = Annotated[int | None, Choice("By default the test seasons.", int)]
Model = Annotated[str | None, Choice("By default the best in training.")]
Cause = Annotated[str, Choice("By default all.")]
Zone = Annotated[str, Choice("By default the whole region.")]
Cell = Annotated[int | None, Choice("A cell's number.", int)]
Alpha = Annotated[float, Choice("The Beta family's α; by default 1.", float)]
Beta = Annotated[float, Choice("Its β; by default 99.", float)]
Given = Annotated[dict[str, Any] | None, Choice("For size_what_if and basing; repeat it.", form="pairs")]
