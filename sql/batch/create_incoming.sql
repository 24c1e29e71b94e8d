-- One row per rating of the batch. `outcome` says what it does to the stored rating: see `Batch`.
CREATE TEMP TABLE incoming (
    user_key INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    rating REAL NOT NULL,
    rated_at INTEGER,
    outcome TEXT NOT NULL DEFAULT 'added'
);
