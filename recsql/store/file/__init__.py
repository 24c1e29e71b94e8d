"""Opens the file, upgrades it, and hands out transactions."""
