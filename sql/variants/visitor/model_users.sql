-- The visitor's bias in each model, never stored.
SELECT * FROM folded_biases;
