"""Limits that apply to every write, whether by an import, the API or plain SQL."""

LARGEST_RATING = 1e100  # squared and summed, it still fits a float
