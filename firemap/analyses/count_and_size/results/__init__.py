"""Reading the stored results. Nothing here loads a heavy library."""
