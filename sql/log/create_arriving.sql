-- One row per distinct event of the import under way.
CREATE TEMP TABLE arriving (
    user_id TEXT, item_id TEXT, acted_at REAL, kind TEXT, amount REAL, basket_id TEXT
);
