"""The parts of this analysis's pages."""
