-- One row per item of a factor model that could add :least to the score of a user whose factors
-- have the length :reach.
SELECT * FROM main.model_items WHERE bias + norm * :reach >= :least;
