-- One row: a range of item keys that holds only the item that the request is about.
SELECT :item_key AS first_key, :item_key AS last_key;
