"""The kinds of argument that several calls take."""

import datetime as dt
import os

AnyPath = str | os.PathLike[str]
Date = str | dt.date
