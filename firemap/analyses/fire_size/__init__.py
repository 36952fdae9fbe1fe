"""How large a fire grows."""
