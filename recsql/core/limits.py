"""Limits that the store, serving and evaluation share."""

LARGEST_RATING = 1e100  # for every write; squared and summed, it still fits a float

VISIT_PAUSE = 2 * 3600  # seconds without an event; a longer pause ends a visit
LONGEST_VISIT = 200  # steps of a visit that count, so that a robot's cannot outweigh everyone's
