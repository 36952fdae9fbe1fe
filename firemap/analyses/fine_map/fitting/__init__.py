"""Learning how to spread a cell's chance, and storing and scoring the result."""
