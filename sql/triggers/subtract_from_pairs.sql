-- Takes one rating's terms out of both sides of each pair that it formed.
CREATE TRIGGER subtract_from_pairs AFTER DELETE ON keyed_ratings
WHEN (SELECT pairs_stored FROM state)
BEGIN
    UPDATE pairs
    SET
        co_raters = co_raters - 1,
        sum_sq_diff = CASE
            -- Subtracting from a large sum loses digits: after a rating of 1e9, all of them. So
            -- when one falls to another power of ten, it is summed again from the ratings.
            WHEN sum_sq_diff >= 1e4 AND substr(printf('%.0e', sum_sq_diff), 2)
                <> substr(printf('%.0e', sum_sq_diff - gone.term), 2)
            THEN (
                SELECT total(sq_diff) FROM co_ratings
                WHERE item_key = OLD.item_key AND other_key = gone.other_key
            )
            ELSE max(sum_sq_diff - gone.term, 0)
        END
    FROM (
        SELECT item_key AS other_key, (OLD.rating - rating) * (OLD.rating - rating) AS term
        FROM keyed_ratings
        WHERE user_key = OLD.user_key
    ) AS gone
    WHERE (pairs.item_key = OLD.item_key AND pairs.other_key = gone.other_key)
        OR (pairs.item_key = gone.other_key AND pairs.other_key = OLD.item_key);

    DELETE FROM pairs
    WHERE co_raters = 0 AND item_key = OLD.item_key
        AND other_key IN (SELECT item_key FROM keyed_ratings WHERE user_key = OLD.user_key);

    DELETE FROM pairs
    WHERE co_raters = 0 AND other_key = OLD.item_key
        AND item_key IN (SELECT item_key FROM keyed_ratings WHERE user_key = OLD.user_key);
END;
