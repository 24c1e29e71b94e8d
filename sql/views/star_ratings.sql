-- One row per rating, unless ratings are totals of events, whose activity is counted already.
-- `user_key > 0` is always true. It stops SQLite from scanning the index by item and then looking
-- up each row's time.
SELECT user_key, item_key, rated_at
FROM state CROSS JOIN keyed_ratings
WHERE NOT totalled AND user_key > 0;
