"""The results folder: the only thing that the build and the dashboard share."""
