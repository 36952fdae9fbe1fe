"""The grid of cells, the finer grid of pixels, and map layers measured on them."""
