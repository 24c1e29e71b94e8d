-- One row per rating, with its time in Unix seconds even if a client wrote a date.
SELECT
    user_id,
    item_id,
    rating,
    iif(typeof(rated_at) IN ('integer', 'real'), rated_at, strftime('%s', rated_at) + 0) AS rated_at
FROM ratings;
