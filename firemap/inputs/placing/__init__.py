"""Checking a table's positions against the land and the region, and putting right those that are miswritten."""
