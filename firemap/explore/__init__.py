"""What pages and commands compute from stored results."""
