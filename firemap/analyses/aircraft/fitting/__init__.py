"""Fitting and storing the models of aircraft targets."""
