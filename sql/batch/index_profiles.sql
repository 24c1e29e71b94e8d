-- Finds a user's ratings that change without reading those that do not.
CREATE INDEX temp.batch_profiles_by_differs ON batch_profiles (user_key, differs, item_key, old, new);
