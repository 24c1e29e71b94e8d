-- The rows of affinity_terms, with the product that affinity_sums sums.
SELECT *, liking * weight AS term FROM affinity_terms;
