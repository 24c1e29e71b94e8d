"""The ratings matrix, the shapes of models and their scorers, as arrays. Nothing here runs SQL."""
