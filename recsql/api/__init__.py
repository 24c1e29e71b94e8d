"""The Python API: `Recommender`, and the steps that join readers, store and algorithms for it."""
