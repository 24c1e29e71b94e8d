"""Step 2: from the first rows of a table to which column holds what. Doubt is an error."""
