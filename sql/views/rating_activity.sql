-- One row per rating that is not a total of events, and so is activity of its own.
SELECT item_key, rated_at AS acted_at FROM keyed_ratings WHERE NOT (SELECT totalled FROM state);
