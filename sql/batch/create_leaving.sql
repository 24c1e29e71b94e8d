-- One row per rating of the user who is being erased.
CREATE TEMP TABLE leaving (item_key INTEGER PRIMARY KEY, rating REAL NOT NULL);
