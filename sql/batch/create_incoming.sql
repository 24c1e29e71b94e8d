-- One row per rating of the import or removal under way. A stored rating's outcome is added later.
CREATE TEMP TABLE incoming (
    user_key INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    rating REAL NOT NULL,
    rated_at INTEGER,
    outcome TEXT NOT NULL DEFAULT 'added'
);
