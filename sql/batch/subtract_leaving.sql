-- Takes the leaving user, whose ratings are gone by now, out of the rest of one item's pairs.
UPDATE OR FAIL pairs
SET
    co_raters = co_raters - 1,
    sum_sq_diff = (
        SELECT CASE
            -- Taking much of a large sum away loses digits.
            WHEN sum_sq_diff >= 1e6 AND (rating - :rating) * (rating - :rating) > sum_sq_diff / 10
            THEN (
                SELECT total(sq_diff) FROM co_ratings
                WHERE item_key = :item_key AND other_key = pairs.other_key
            )
            ELSE max(sum_sq_diff - (rating - :rating) * (rating - :rating), 0)
        END
        FROM leaving
        WHERE item_key = pairs.other_key
    )
WHERE item_key = :item_key AND +other_key IN (SELECT item_key FROM leaving);
