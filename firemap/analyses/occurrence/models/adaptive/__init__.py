"""The adaptive model, which also knows the fires that were reported up to the day before.

`background` says what weather, season and land alone would bring. `memory` keeps how far reported fires have departed
from that, near and far, lately and over the years. Boosted trees and a small network weigh both, in `ensemble`.
`level` scales the result to the fires so far. `seasons` takes all of it through one season's days in order, and
`model` through the seasons.
"""
