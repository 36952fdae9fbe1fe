"""From a study file to a results folder. It names no analysis."""
