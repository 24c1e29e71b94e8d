-- One row per factor model and item that the user rated: what that rating adds, through the
-- fold-in, to the dot product of the user's and the item's factors. The columns are those of
-- explain_ratings.sql.
SELECT
    requests.model_key,
    'rating' AS kind,
    rated.item_id AS source_id,
    (SELECT title FROM items WHERE item_id = rated.item_id) AS title,
    signals.rating,
    NULL AS weight,
    NULL AS co_raters,
    signals.x * sum(
        p.f0 * q.f0 / (ridge.f0 + known.n * spread.f0)
        + p.f1 * q.f1 / (ridge.f1 + known.n * spread.f1)
        + p.f2 * q.f2 / (ridge.f2 + known.n * spread.f2)
        + p.f3 * q.f3 / (ridge.f3 + known.n * spread.f3)
        + p.f4 * q.f4 / (ridge.f4 + known.n * spread.f4)
        + p.f5 * q.f5 / (ridge.f5 + known.n * spread.f5)
        + p.f6 * q.f6 / (ridge.f6 + known.n * spread.f6)
        + p.f7 * q.f7 / (ridge.f7 + known.n * spread.f7)
        + p.f8 * q.f8 / (ridge.f8 + known.n * spread.f8)
        + p.f9 * q.f9 / (ridge.f9 + known.n * spread.f9)
        + p.f10 * q.f10 / (ridge.f10 + known.n * spread.f10)
        + p.f11 * q.f11 / (ridge.f11 + known.n * spread.f11)
        + p.f12 * q.f12 / (ridge.f12 + known.n * spread.f12)
        + p.f13 * q.f13 / (ridge.f13 + known.n * spread.f13)
        + p.f14 * q.f14 / (ridge.f14 + known.n * spread.f14)
        + p.f15 * q.f15 / (ridge.f15 + known.n * spread.f15)
    ) AS term
FROM requests
CROSS JOIN (
    SELECT model_key, count(*) AS n
    FROM requests
    CROSS JOIN profiles USING (user_key)
    CROSS JOIN item_factors USING (model_key, item_key)
    WHERE part = 0
    GROUP BY model_key
) AS known USING (model_key)
CROSS JOIN item_factors AS p ON p.model_key = requests.model_key AND p.item_key = :item_key
CROSS JOIN factor_ridges AS ridge ON ridge.model_key = p.model_key AND ridge.part = p.part
CROSS JOIN factor_spreads AS spread ON spread.model_key = p.model_key AND spread.part = p.part
CROSS JOIN signals ON signals.model_key = p.model_key AND signals.user_key = requests.user_key
CROSS JOIN item_factors AS q
    ON q.model_key = p.model_key AND q.item_key = signals.item_key AND q.part = p.part
CROSS JOIN item_keys AS rated ON rated.item_key = signals.item_key
GROUP BY signals.item_key, requests.model_key;
