"""Pages that make studies."""
