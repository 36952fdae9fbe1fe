"""A study's inputs, put on its cells and days: what every analysis starts from."""
