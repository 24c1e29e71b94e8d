-- Hashes a user's id and an item's id into the scratch table `fingerprints`, for the caller to look
-- up in `blocked`, which stores hashes instead of ids. SQLite has no hash function, so this is a
-- salted 62-bit hash made of arithmetic, one character to a step.
CREATE VIEW call_compute_fingerprints (user_id, item_id) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER compute_fingerprints INSTEAD OF INSERT ON call_compute_fingerprints
BEGIN
    DELETE FROM fingerprints;

    INSERT INTO fingerprints
    SELECT (
        WITH RECURSIVE steps (place, high, low) AS (
            SELECT 1, salt >> 31, salt & 0x7FFFFFFF FROM state
            UNION ALL
            SELECT
                place + 1,
                (high * high + low + unicode(substr(name, place, 1))) % 2147483647,
                (low * 48271 + high) % 2147483629
            FROM steps
            WHERE place <= length(name)
        )
        SELECT high << 31 | low FROM steps WHERE place > length(name)
    )
    FROM (SELECT 'user ' || NEW.user_id AS name UNION ALL SELECT 'item ' || NEW.item_id)
    WHERE name IS NOT NULL;
END;
