"""The ratings, their mirror under integer keys, and their packed copies."""
