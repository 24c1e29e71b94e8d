-- One row per rating that is not a total of events, and so is activity of its own. Every key is over
-- 0, but saying so stops SQLite from scanning the index by item and looking each row's time up.
SELECT user_key, item_key, rated_at
FROM state CROSS JOIN keyed_ratings
WHERE NOT totalled AND user_key > 0;
