"""A model review as one HTML file: what an analyst would take to a meeting."""
