"""What every part of the store builds on: the schema, and ways to run SQL."""
