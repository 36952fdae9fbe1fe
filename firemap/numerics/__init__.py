"""Solvers for outcomes of 0 and 1, which know nothing of what the outcomes are."""
