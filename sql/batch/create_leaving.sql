-- One row per rating of a user who is leaving.
CREATE TEMP TABLE leaving (item_key INTEGER PRIMARY KEY, rating REAL NOT NULL);
