"""The grid, and everything known about each of its cells on each day."""
