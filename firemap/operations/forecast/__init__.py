"""Forecasts. Each run adds to the input log, and the operational models work the whole forecast period out again.

`run` is one run from start to end. The forecast period is every day after the seasons that the models learned from.
"""
