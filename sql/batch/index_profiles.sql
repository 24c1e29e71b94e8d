-- Finds a user's ratings that move without reading those that stay.
CREATE INDEX temp.batch_profiles_by_move ON batch_profiles (user_key, moves, item_key, old, new);
