"""Tables of results, and the files that they are written to."""
