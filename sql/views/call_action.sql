-- No rows. Triggers insert into this view to add an event or a star rating to the trend's counts,
-- with a `sign` of 1, or to take it out, with -1. `event` is NULL for a rating.
SELECT
    NULL AS sign, NULL AS event, NULL AS user_id, NULL AS guest_basket, NULL AS item_id, NULL AS day,
    NULL AS positive
WHERE 0;
