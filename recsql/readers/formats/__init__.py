"""Step 1: from the bytes of any source to a `Table`. Libraries do the parsing."""
