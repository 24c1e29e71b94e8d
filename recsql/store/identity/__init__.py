"""Which ids have been erased, and which merged into others."""
