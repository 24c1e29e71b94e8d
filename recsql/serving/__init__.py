"""Answers requests: finds the model, picks SQL or arrays to score by, and runs the pipeline."""
