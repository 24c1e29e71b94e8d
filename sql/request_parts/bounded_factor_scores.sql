-- The rows of factor_scores for the items whose upper bound is at least :min_bound.
-- See queries/factor_bound.sql.
SELECT * FROM factor_scores WHERE item_bias + item_norm * :user_norm >= :min_bound;
