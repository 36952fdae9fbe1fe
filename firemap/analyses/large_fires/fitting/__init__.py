"""What a build and a forecast run for large-fire potential."""
