-- One row per user and item that may be recommended to them, with its score by their model.
-- Filter on user_id, and ORDER BY round(score, 9) DESC, support DESC.
SELECT scores.user_id, item_keys.item_id, scores.score, scores.support, models.name AS model
FROM scores
CROSS JOIN item_keys ON item_keys.item_key = scores.item_key
CROSS JOIN models ON models.model_key = scores.model_key
WHERE item_keys.item_id NOT IN hidden_items
    AND NOT EXISTS (
        SELECT 1 FROM turned_down WHERE user_id = scores.user_id AND item_id = item_keys.item_id
    )
    AND (models.repeats OR NOT EXISTS (
        SELECT 1 FROM ratings WHERE user_id = scores.user_id AND item_id = item_keys.item_id
    ));
