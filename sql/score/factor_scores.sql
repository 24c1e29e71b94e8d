-- One row per request and item: the mean and the biases, plus the dot product of the user's and the
-- item's factors. Factors are stored 16 to a row, and `part` numbers those rows.
SELECT
    requests.user_id,
    requests.model_key,
    model_items.item_key,
    models.mean + coalesce(model_users.bias, 0) + model_items.bias + (
        SELECT total(
            p.f0 * q.f0 + p.f1 * q.f1 + p.f2 * q.f2 + p.f3 * q.f3
            + p.f4 * q.f4 + p.f5 * q.f5 + p.f6 * q.f6 + p.f7 * q.f7
            + p.f8 * q.f8 + p.f9 * q.f9 + p.f10 * q.f10 + p.f11 * q.f11
            + p.f12 * q.f12 + p.f13 * q.f13 + p.f14 * q.f14 + p.f15 * q.f15
        )
        FROM item_factors AS q
        CROSS JOIN user_factors AS p
            ON p.model_key = q.model_key AND p.user_key = requests.user_key AND p.part = q.part
        WHERE q.model_key = requests.model_key AND q.item_key = model_items.item_key
    ) AS score,
    model_items.support,
    model_items.bias AS item_bias,
    model_items.norm AS item_norm
FROM requests
CROSS JOIN models ON models.model_key = requests.model_key
LEFT JOIN model_users
    ON model_users.model_key = requests.model_key AND model_users.user_key = requests.user_key
CROSS JOIN model_items ON model_items.model_key = requests.model_key
WHERE requests.shape = 'factors';
