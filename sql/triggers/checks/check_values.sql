-- Aborts the statement if an id or a rating is invalid. A caller with no user or no item to check
-- passes any valid text. Ratings are limited to 1e100 so that sums of squares cannot overflow.
CREATE VIEW call_check_values (user_id, item_id, rating) AS SELECT NULL, NULL, NULL WHERE 0;

CREATE TRIGGER check_values INSTEAD OF INSERT ON call_check_values
BEGIN
    SELECT RAISE(ABORT, 'a rating, amount or weight must be a finite number, of at most 1e100')
    WHERE typeof(NEW.rating) NOT IN ('real', 'integer') OR NEW.rating NOT BETWEEN -1e100 AND 1e100;

    SELECT RAISE(ABORT, 'user_id and item_id must be text that is not empty')
    FROM (SELECT NEW.user_id AS id UNION ALL SELECT NEW.item_id)
    WHERE typeof(id) <> 'text' OR trim(id) = '';

    -- JavaScript drivers bind every number as a double, so user 8 would become a new user, 8.0.
    -- From 1e15 up a double loses digits as well, and many users would become one.
    SELECT RAISE(ABORT, 'a new id like 8.0 or 1.2e+15 was bound as a float: bind ids as strings')
    FROM (
        SELECT NEW.user_id AS id
        WHERE NOT EXISTS (SELECT 1 FROM user_keys WHERE user_id = NEW.user_id)
        UNION ALL
        SELECT NEW.item_id
        WHERE NOT EXISTS (SELECT 1 FROM item_keys WHERE item_id = NEW.item_id)
    )
    WHERE id = CAST(id AS INTEGER) || '.0' OR (id GLOB '*e+*' AND id = CAST(id AS REAL) || '');
END;
