-- Updates `turned_down` for the user-item pairs in `stale_totals`. A user has turned an item down
-- if they have a negative or `seen` event on it, and either their events on it total zero or less,
-- or their latest `dislike` or `seen` is no earlier than their latest positive event. So someone
-- who returns one unit of twelve may still be offered that item again.
CREATE VIEW call_update_turned_down (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER update_turned_down INSTEAD OF INSERT ON call_update_turned_down
BEGIN
    DELETE FROM turned_down WHERE (user_id, item_id) IN (SELECT user_id, item_id FROM stale_totals);

    INSERT INTO turned_down (user_id, item_id)
    SELECT DISTINCT user_id, item_id
    FROM stale_totals AS stale
    WHERE (
        SELECT max(against) AND (
            total(worth) <= 1e-9
            OR max(time) FILTER (WHERE against AND usual_kind IN ('dislike', 'seen'))
                >= max(time) FILTER (WHERE worth > 0)
        )
        FROM (
            SELECT *, worth < 0 OR (usual_kind IS 'seen' AND weight IS 0) AS against
            FROM (
                SELECT worth, weight, usual_kind, coalesce(acted_at, 0) AS time
                FROM weighed_events
                WHERE user_id = stale.user_id AND item_id = stale.item_id
                LIMIT -1 -- no limit, but it stops SQLite from copying the view into every use above
            )
        )
    );
END;
