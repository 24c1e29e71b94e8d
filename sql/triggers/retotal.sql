-- Brings the ratings of the stale pairs up to date, unless a batch is going to.
CREATE TRIGGER retotal INSTEAD OF INSERT ON call_retotal
WHEN NOT (SELECT totalling FROM state)
BEGIN
    UPDATE state SET totalling = 1, log_changes = log_changes + 1;
    INSERT INTO call_total SELECT * FROM due_ratings WHERE (SELECT totalled FROM state);
    INSERT INTO call_turn_down VALUES (NULL);
    UPDATE state SET totalling = 0;
    DELETE FROM stale_pairs;
END;
