"""Everything that the command line does, as Python calls. Each imports only what it needs."""
