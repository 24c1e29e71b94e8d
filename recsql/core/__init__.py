"""Arrays only: the ratings matrix, the four model shapes, and their scorers."""
