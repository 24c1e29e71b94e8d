-- One row per user and model that has user biases: the bias that the user's current ratings give,
-- plus the offset that training learned for them.
SELECT
    folded.model_key,
    folded.user_key,
    coalesce(offsets.bias, 0)
        + coalesce(sum(graded.grade - graded.item_base) / (count(*) + folded.damping), 0) AS bias
FROM folded_users AS folded
LEFT JOIN bias_offsets AS offsets USING (model_key, user_key)
CROSS JOIN graded_ratings AS graded
    ON graded.model_key = folded.model_key AND graded.user_key = folded.user_key
WHERE folded.damping IS NOT NULL OR offsets.bias <> 0
GROUP BY folded.user_key, folded.model_key;
