"""The ways in which the weather may turn out, given its forecast.

Readings are turned into normal scores by the `climate` of their place and date. There, a forecast's `errors` are a
regression by lead, which is learned as readings come in. `drawing` adds errors to a forecast that have the shape of
real spells of weather, and turns the scores back into readings.
"""
