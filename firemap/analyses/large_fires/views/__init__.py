"""The parts of the page on large-fire potential."""
