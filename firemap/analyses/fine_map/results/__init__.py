"""Maps and hot spots, worked out from the stored results when they are asked for."""
