"""From an agency's own files to a study file."""
