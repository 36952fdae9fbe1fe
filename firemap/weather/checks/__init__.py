"""Whether readings can be believed: each by itself, and each file as a whole."""
