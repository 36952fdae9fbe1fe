"""What the pages work out about the sizes of fires."""
