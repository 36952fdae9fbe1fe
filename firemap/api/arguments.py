"""The kinds of argument that several calls take."""

import datetime as dt
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

AnyPath = str | os.PathLike[str]
Date = str | dt.date
Data: TypeAlias = "AnyPath | pd.DataFrame | xr.Dataset | xr.DataArray"  # a GeoDataFrame is a DataFrame
AnyStudy: TypeAlias = AnyPath | Mapping[str, Any]  # a study file, or its tables
