-- One row per event, with what the trend needs. An event's person is its user or, for a guest, its
-- basket, which is '' if there is none. It is `positive` if it shows interest in an item.
SELECT
    event,
    user_id,
    iif(user_id IS NULL, coalesce(basket_id, ''), NULL) AS guest_basket,
    item_id,
    iif(acted_at >= 0 AND acted_at < 1e11, CAST(acted_at / 86400 AS INTEGER), NULL) AS day,
    item_id IS NOT NULL AND worth > 0 AS positive,
    acted_at,
    basket_id,
    kind,
    usual_kind
FROM weighed_events;
