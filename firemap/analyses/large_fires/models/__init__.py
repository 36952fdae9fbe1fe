"""The models of large-fire potential: arrays in, fitted parameters out."""
