"""A fictional fire district whose true probabilities are known."""
