"""The geography of the whole Earth, read from the data files of installed packages, with no network.

Positions are WGS84 degrees. Bounds are (west, south, east, north), and east may pass 180, in which case so do the
longitudes of what is found there.
"""

from firemap.language import mark

# What must be shown with anything that is drawn from each module.
CREDITS = {
    "land": mark("Coasts, lakes, rivers and borders: GSHHG (Wessel and Smith), LGPL."),
    "towns": mark("Towns: GeoNames, CC BY 4.0."),
    "heights": mark("Heights: Mapzen Terrain Tiles (USGS, NOAA, Copernicus and national surveys), through pvlib."),
}
