"""Large-fire potential: the chance, for each zone and day, that a fire starts which grows large."""
