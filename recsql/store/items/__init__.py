"""Titles, tags and availability."""
