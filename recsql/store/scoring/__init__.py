"""Scores and explanations, computed in SQL."""
