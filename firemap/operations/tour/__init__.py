"""A guided tour of one bad week, through the four main views."""
