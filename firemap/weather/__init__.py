"""From stations' readings to each cell's weather: checks, interpolation and the FWI System."""
