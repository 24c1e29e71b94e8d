"""How the library reports progress, and words the remedies in its errors."""
