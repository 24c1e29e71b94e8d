-- The reverse of add_to_pairs and add_to_cut_pairs: takes one co-rater and the squared difference
-- out of each stored row that pairs this item with another of the user's.
CREATE TRIGGER subtract_from_pairs AFTER DELETE ON keyed_ratings
WHEN (SELECT pairs_stored FROM state)
BEGIN
    UPDATE pairs
    SET co_raters = co_raters - 1, sum_sq_diff = sum_sq_diff - gone.term
    FROM (
        SELECT item_key AS other_key, (OLD.rating - rating) * (OLD.rating - rating) AS term
        FROM keyed_ratings
        WHERE user_key = OLD.user_key
    ) AS gone
    WHERE (pairs.item_key = OLD.item_key AND pairs.other_key = gone.other_key)
        OR (pairs.item_key = gone.other_key AND pairs.other_key = OLD.item_key);

    -- Rows with no co-rater left are deleted, unless the rating is only being changed. It is then
    -- about to be added again, and a cut table would not get these rows back.
    DELETE FROM pairs
    WHERE co_raters = 0 AND (item_key, other_key) IN (
        SELECT iif(forward, OLD.item_key, other.item_key), iif(forward, other.item_key, OLD.item_key)
        FROM (SELECT 1 AS forward UNION ALL SELECT 0)
        CROSS JOIN keyed_ratings AS other ON other.user_key = OLD.user_key
        WHERE NOT EXISTS (
            SELECT 1 FROM ratings
            WHERE user_id = (SELECT user_id FROM user_keys WHERE user_key = OLD.user_key)
                AND item_id = (SELECT item_id FROM item_keys WHERE item_key = OLD.item_key)
        )
    );
END;
