"""How the issued forecasts did, in plain words: those of a replay, or the live ones."""
