"""The shares of a cell's pixels. Nothing here knows of stored results."""
