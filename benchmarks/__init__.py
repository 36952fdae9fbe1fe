"""Timings, each as a ratio to a baseline in the same run. Run one with `python -m benchmarks.NAME`."""
