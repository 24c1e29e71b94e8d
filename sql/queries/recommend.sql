-- One row per item of the user's list, best first. The lists of ids to allow and to exclude are
-- JSON arrays; NULL allows every item.
SELECT
    item_keys.item_id,
    scores.score,
    (SELECT title FROM items WHERE items.item_id = item_keys.item_id) AS title,
    scores.support
FROM scores
CROSS JOIN item_keys ON item_keys.item_key = scores.item_key
WHERE (:repeats OR scores.item_key NOT IN (SELECT item_key FROM profiles WHERE user_key = :user_key))
    AND item_keys.item_id NOT IN hidden_items
    AND (:only IS NULL OR item_keys.item_id IN (SELECT value FROM json_each(:only)))
    AND item_keys.item_id NOT IN (SELECT value FROM json_each(:exclude))
ORDER BY round(scores.score, 9) DESC, scores.support DESC, item_keys.id_order, item_keys.item_id
LIMIT :n;
