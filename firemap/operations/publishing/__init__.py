"""The morning briefing as a folder of files, for people, programs and a GIS."""
