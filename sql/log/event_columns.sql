-- One row: each column of a range of the events that have an item, as a JSON array. Each value
-- fetched apart would cost several times as much.
SELECT
    json_group_array(user_id),
    json_group_array(item_id),
    json_group_array(nullif(basket_id, '')),
    json_group_array(worth),
    json_group_array(acted_at)
FROM teaching_events
WHERE event BETWEEN ? AND ? AND item_id IS NOT NULL;
