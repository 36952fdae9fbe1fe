"""What a build runs for this analysis."""
