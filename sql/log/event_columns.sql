-- One row: each column of the events in a range of rowids, as one JSON array. Events with no item
-- are left out. Fetching each value separately would cost several times as much.
SELECT
    json_group_array(user_id),
    json_group_array(item_id),
    json_group_array(nullif(basket_id, '')),
    json_group_array(worth),
    json_group_array(acted_at)
FROM teaching_events
WHERE event BETWEEN ? AND ? AND item_id IS NOT NULL;
