"""The database. Only this package runs SQL on the file."""
