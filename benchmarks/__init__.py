"""Measurements of recsql beside its peers."""
