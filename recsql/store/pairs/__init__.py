"""The stored item pairs behind `similarity`."""
