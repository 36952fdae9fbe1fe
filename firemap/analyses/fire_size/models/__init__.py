"""The models of fire size. They take arrays and tables, and know nothing of studies or results."""
