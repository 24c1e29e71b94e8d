-- One row: the range of item keys that the built-in models score, here all of them.
SELECT 0 AS first_key, 9223372036854775807 AS last_key;
