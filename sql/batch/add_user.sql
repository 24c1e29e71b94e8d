-- Adds all of one user's ratings to `incoming`, as removed.
INSERT INTO incoming (user_key, item_key, rating, outcome)
SELECT user_key, item_key, rating, 'removed' FROM keyed_ratings WHERE user_key = :user_key;
