"""Aircraft targets and basing, from stored results."""
