-- One row per rating that is not a total of events, and so is activity of its own.
SELECT user_key, item_key, rated_at
FROM state CROSS JOIN keyed_ratings
WHERE NOT totalled;
