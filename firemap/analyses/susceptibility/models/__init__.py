"""Where fires are likely in the long run."""
