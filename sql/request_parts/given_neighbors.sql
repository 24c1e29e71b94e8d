-- One row per neighbor that Python has already found, from a JSON array of [id, similarity].
SELECT
    :item_id AS item_id,
    json_extract(value, '$[0]') AS other_id,
    json_extract(value, '$[1]') AS similarity,
    NULL AS model
FROM json_each(:found);
