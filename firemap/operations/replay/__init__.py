"""A test season issued morning by morning, with only what was known on each, by the models that never saw it."""
