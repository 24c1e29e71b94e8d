"""Offline evaluation: splits, metrics and the report."""
