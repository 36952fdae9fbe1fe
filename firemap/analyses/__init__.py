"""A folder for each analysis. `protocol` says what one offers, and `registry` lists them."""
