-- One row per rating that a score may rest on.
SELECT user_key, item_key, rating, rated_at FROM keyed_ratings;
