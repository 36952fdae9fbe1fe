"""Whether days with more fires have larger ones."""
