"""Which new fires need aircraft, and where to base them, after Taylor and Nadeem (2022)."""
