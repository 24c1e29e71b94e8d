"""The stored models: listing, saving and loading."""
