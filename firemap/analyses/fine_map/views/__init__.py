"""The 1 km map's parts of the daily map."""
