"""What is worked out from the stored large-fire potential."""
