"""Answers requests for lists and predictions, by whichever scorer suits each."""
