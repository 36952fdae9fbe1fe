"""The analysis of fire count and size together."""
