"""The burned-area analysis."""
