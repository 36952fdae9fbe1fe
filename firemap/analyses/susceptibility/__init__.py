"""Where the land favours fire in the long run, after Jaafari et al. (2019)."""
