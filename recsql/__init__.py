"""A recommender in one SQLite file."""
