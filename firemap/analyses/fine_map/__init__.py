"""The 1 km map: each cell's chance of fire, spread over its pixels."""
