"""Bounds that every way into the file shares."""

LARGEST_RATING = 1e100  # squared and summed, it still fits a float
