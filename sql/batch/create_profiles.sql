-- One row per item that a user with incoming changes has, before them or after. A rating that they
-- lack at either time is NULL. `moves` is 1 where the two differ.
CREATE TEMP TABLE batch_profiles (
    user_key INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    old REAL,
    new REAL,
    moves INTEGER NOT NULL,
    PRIMARY KEY (user_key, item_key)
) WITHOUT ROWID;
