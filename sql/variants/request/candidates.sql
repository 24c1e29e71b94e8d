-- One row: the key of the one item that a request asks about, or else all keys.
SELECT coalesce(:item_key, 0) AS first_key, coalesce(:item_key, 9223372036854775807) AS last_key;
