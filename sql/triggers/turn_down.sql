-- A user has turned an item down if an event of theirs counts against it or marks it as seen, and
-- either their events on it add up to nothing, or a dislike or `seen` was their last word on it.
-- So someone who returns one unit of twelve may still be offered that item again.
CREATE TRIGGER turn_down INSTEAD OF INSERT ON call_turn_down
BEGIN
    DELETE FROM turned_down WHERE (user_id, item_id) IN (SELECT user_id, item_id FROM stale_pairs);

    INSERT INTO turned_down (user_id, item_id)
    SELECT DISTINCT user_id, item_id
    FROM stale_pairs AS stale
    WHERE (
        SELECT max(against) AND (
            total(worth) <= 1e-9
            OR max(time) FILTER (WHERE against AND usual_kind IN ('dislike', 'seen'))
                >= max(time) FILTER (WHERE worth > 0)
        )
        FROM (
            SELECT
                worth,
                usual_kind,
                coalesce(acted_at, 0) AS time,
                worth < 0 OR (usual_kind IS 'seen' AND weight IS 0) AS against
            FROM weighed_events
            WHERE user_id = stale.user_id AND item_id = stale.item_id
        )
    );
END;
