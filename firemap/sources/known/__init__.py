"""Where and when the records can be believed. Unknown is never zero."""
