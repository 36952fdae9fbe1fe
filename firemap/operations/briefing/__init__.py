"""The morning briefing, on screen and on paper."""
