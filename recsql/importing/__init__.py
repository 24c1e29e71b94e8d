"""Imports what a reader has read: applies erasures and merges, compares it, and writes it."""
