-- One row per rating that scores are computed from.
SELECT user_key, item_key, rating, rated_at FROM keyed_ratings;
