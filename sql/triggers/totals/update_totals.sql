-- Rewrites the rating of each user-item pair in `stale_totals` as the total of its events. It does
-- nothing while `state.totalling` is set, since whoever set that will do it.
CREATE VIEW call_update_totals (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER update_totals INSTEAD OF INSERT ON call_update_totals
WHEN NOT (SELECT totalling FROM state)
BEGIN
    UPDATE state SET totalling = 1, log_changes = log_changes + 1;
    INSERT INTO call_write_total SELECT * FROM new_totals WHERE (SELECT totalled FROM state);
    INSERT INTO call_update_turned_down VALUES (NULL);
    UPDATE state SET totalling = 0;
    DELETE FROM stale_totals;
END;
