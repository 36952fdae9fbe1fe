"""What lies under and around the data on a map: sea, neighbours, towns and names."""
