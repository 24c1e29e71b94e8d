-- One row per item that a user in the batch has rated, before the batch or after it. `old` or `new`
-- is NULL if there is no rating at that time, and `differs` is 1 if the two are not the same.
CREATE TEMP TABLE batch_profiles (
    user_key INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    old REAL,
    new REAL,
    differs INTEGER NOT NULL,
    PRIMARY KEY (user_key, item_key)
) WITHOUT ROWID;
