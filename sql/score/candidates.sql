-- One row: the range of item keys that `distance` and `affinity` score. Here it is every item.
SELECT 0 AS first_key, 9223372036854775807 AS last_key;
