"""One short outline per page."""
