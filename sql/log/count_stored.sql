-- One row per arriving event, in order: how many that are equal to it the file already has.
SELECT (
    SELECT count(*) FROM events INDEXED BY events_by_pair
    WHERE user_id IS arriving.user_id
        AND item_id IS arriving.item_id
        AND acted_at IS arriving.acted_at
        AND nullif(kind, '') IS arriving.kind
        AND coalesce(amount, 1) = arriving.amount
        AND basket_id IS arriving.basket_id
)
FROM arriving
ORDER BY arriving.rowid;
