"""Takes the dataset from the store to the algorithms, and the models back."""
