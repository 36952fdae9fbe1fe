"""Susceptibility maps and their tables, for any choice of factors, from the stored bands and sample."""
