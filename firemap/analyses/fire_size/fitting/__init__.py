"""Reading the fires, fitting the models of their size, and storing them."""
