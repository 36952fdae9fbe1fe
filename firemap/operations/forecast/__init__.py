"""Forecasts. Each run adds to what has been fed in, and works every later day out again from the refitted models."""
