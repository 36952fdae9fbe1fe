"""The chance that a fire needs an aircraft."""
