-- One row: the rating that `affinity` predicts for one item. It is the item's damped mean, plus the
-- user's damped bias, plus a weighted average of the user's residuals on the items paired with it.
-- It needs the variant `all_sources`.
WITH
user AS (SELECT total(deviation) / (count(*) + 5) AS bias FROM sources),

agreements AS (
    SELECT deviation, co_raters, co_raters / (co_raters + sum_sq_diff / variance) AS agreement
    FROM scale CROSS JOIN paired_sources
    WHERE item_key = :item_key
),

weighted AS (
    SELECT deviation, agreement * agreement * agreement * co_raters / (co_raters + 25) AS weight
    FROM agreements
)

SELECT
    item_key,
    (rating_sum + 5 * mean) / (rating_count + 5) + user.bias
        + (SELECT total(weight * (deviation - user.bias)) / (total(weight) + 0.5) FROM weighted) AS score,
    rating_count AS support
FROM scale CROSS JOIN user CROSS JOIN item_keys
WHERE item_key = :item_key;
