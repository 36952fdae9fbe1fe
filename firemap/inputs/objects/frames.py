"""A DataFrame as a Parquet file, and a GeoDataFrame as a FlatGeobuf file. The same rows give the same bytes."""

from pathlib import Path

import geopandas as gpd
import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs.headers import fold
from firemap.inputs.layout import check_size


def has_shapes(frame: pd.DataFrame) -> bool:
    return isinstance(frame, gpd.GeoDataFrame) and frame.active_geometry_name in frame.columns


def write_table(frame: pd.DataFrame, path: Path) -> None:
    _plain_table(frame).to_parquet(path, index=False)


def write_shapes(frame: gpd.GeoDataFrame, path: Path) -> None:
    if frame.crs is None:
        raise InputError(
            "it has no coordinate reference system (CRS), so it cannot be placed on the map.",
            remedy='Name the one that its coordinates are in, as in set_crs("EPSG:4326").',
        )
    table = _plain_table(frame).drop(columns="geometry", errors="ignore")
    # GDAL would turn times with several offsets into UTC, which can move a fire to another date.
    table = table.astype(dict.fromkeys(table.select_dtypes(["datetime", "datetimetz"]), "str"))
    shapes = gpd.GeoDataFrame(table, geometry=frame.geometry.array)
    # A spatial index would sort the rows, and has no place for one without a shape.
    shapes.to_file(path, driver="FlatGeobuf", layer="shapes", promote_to_multi=False, SPATIAL_INDEX="NO")


def _plain_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Its index and its columns, but for shapes, in the types that a file has."""
    check_size("", *frame.shape)
    if frame.columns.nlevels > 1:
        raise InputError("its columns have several levels of names.", remedy="Give each column one name.")
    names = frame.columns.map(str)
    if names.has_duplicates:
        repeated = names[names.duplicated()].unique()
        raise InputError(f"several columns are named {listing(repeated)}.", remedy="Keep one of each.")

    columns = _columns_of_index(frame.index, taken=set(map(fold, names)))
    columns |= {str(name): column for name, column in frame.items() if column.dtype.name != "geometry"}
    plain = {name: _plain_column(column.reset_index(drop=True)) for name, column in columns.items()}
    return pd.DataFrame(plain, index=pd.RangeIndex(len(frame)))


def _columns_of_index(index: pd.Index, taken: set[str]) -> dict[str, pd.Series]:
    """A level with no name only numbers the rows, unless it holds dates."""
    columns = {}
    for number, name in enumerate(index.names):
        level = index.get_level_values(number)
        if name is None and isinstance(level, pd.DatetimeIndex | pd.PeriodIndex):
            name = "date"
        if name is not None and fold(name) not in taken:
            columns[str(name)] = pd.Series(level)
    return columns


def _plain_column(column: pd.Series) -> pd.Series:
    """Floats, whole numbers with no gaps, and times stay as they are. All else becomes text, as in a CSV file."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if pd.api.types.is_float_dtype(column):
        return pd.Series(column.to_numpy(float, na_value=float("nan")))
    if pd.api.types.is_integer_dtype(column) and not column.hasnans:
        return pd.Series(column.to_numpy())
    if pd.api.types.is_datetime64_dtype(column):
        return column
    return column.astype("str")
