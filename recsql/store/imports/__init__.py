"""Writes what an import brings. `recsql.importing` decides what that is."""
