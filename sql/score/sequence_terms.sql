-- One row per request, one of the user's latest items, and item that tends to follow it. For this
-- shape, `model_steps` gives a weight to each position in the history, where the latest is 1.
SELECT
    requests.user_id,
    requests.model_key,
    item_weights.item_key,
    rated.item_key AS rated_key,
    profiles.rating,
    item_weights.weight,
    NULL AS co_raters,
    item_weights.weight * steps.weight AS term
FROM requests
CROSS JOIN item_keys AS rated ON rated.item_key IN (
    SELECT item_key
    FROM (
        SELECT item_key, row_number() OVER (ORDER BY rated_at DESC, id_order, item_id) AS position
        FROM profiles CROSS JOIN item_keys USING (item_key)
        WHERE user_key = requests.user_key
    )
    WHERE position <= (SELECT max(low) FROM model_steps WHERE model_key = requests.model_key)
)
CROSS JOIN profiles ON profiles.user_key = requests.user_key AND profiles.item_key = +rated.item_key
-- Counting inside the join makes SQLite do it once for each rated item, not once for each term.
CROSS JOIN model_steps AS steps ON steps.model_key = requests.model_key AND steps.low = (
    SELECT 1 + count(*) FROM profiles AS later
    WHERE later.user_key = requests.user_key AND later.rated_at > coalesce(profiles.rated_at, -1e999)
)
CROSS JOIN item_weights
    ON item_weights.model_key = requests.model_key AND item_weights.rated_key = rated.item_key
WHERE requests.shape = 'sequences';
