-- The visitor's factors in each model, never stored.
SELECT * FROM folded_factors;
