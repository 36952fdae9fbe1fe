"""The susceptibility analysis. It works tile by tile, so that its memory does not grow with the pixels."""
