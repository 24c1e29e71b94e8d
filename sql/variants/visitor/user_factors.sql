-- The visitor's factors in each model, computed for this query only.
SELECT * FROM folded_factors;
