"""Changes to many rows at once: imports, erasures and merges."""
