"""The daily chance of fire in each cell, after Phelps and Woolford (2021)."""
