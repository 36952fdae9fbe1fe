"""The forecaster has the last word: notes and overrides, who may make them, and how they did."""
