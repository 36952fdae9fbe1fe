"""Solvers that know nothing of fire."""
