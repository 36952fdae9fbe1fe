"""Models: arrays in, arrays out, no files."""
