"""Python objects in the place of files. Each is written to a file, so that every reader and check applies to it."""
