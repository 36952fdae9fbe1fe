"""Results as Python users take them: an xarray Dataset, a GeoDataFrame, a series, a map, and a short display."""
