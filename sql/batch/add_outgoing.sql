-- For `import --replace`: adds to `incoming`, as removed, each stored rating that the import lacks.
INSERT INTO incoming (user_key, item_key, rating, outcome)
SELECT user_key, item_key, 0, 'removed'
FROM (SELECT user_key, item_key FROM keyed_ratings EXCEPT SELECT user_key, item_key FROM incoming);
