-- The rows of distance_terms, with the product that distance_scores sums.
SELECT *, weight * rating AS term FROM distance_terms;
