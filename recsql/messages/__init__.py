"""Progress reports, and the spelling of options and commands in error messages."""
