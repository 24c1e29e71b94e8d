"""Writes that change many rows and must keep the totals, the item pairs and the trend right."""
