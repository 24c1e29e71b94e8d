-- One row per rating that a score may rest on. A visitor's request puts their own in its place.
SELECT user_key, item_key, rating FROM keyed_ratings;
