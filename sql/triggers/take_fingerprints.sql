-- Writes from plain SQL clients must be checked against `blocked`, which holds no id. SQLite has no
-- hash function, so this is a salted 62-bit one that is made of arithmetic, a character a step.
CREATE TRIGGER take_fingerprints INSTEAD OF INSERT ON call_fingerprint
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
