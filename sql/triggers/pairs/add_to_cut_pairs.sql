-- In a cut table of item pairs: adds one co-rater and the squared difference to the stored rows
-- that pair this item with the user's other items. Then it stores missing rows for items that have
-- room.
CREATE TRIGGER add_to_cut_pairs AFTER INSERT ON keyed_ratings
WHEN (SELECT pairs_cut FROM state)
BEGIN
    UPDATE pairs
    SET co_raters = co_raters + 1, sum_sq_diff = sum_sq_diff + added.term
    FROM (
        SELECT item_key AS other_key, (NEW.rating - rating) * (NEW.rating - rating) AS term
        FROM keyed_ratings
        WHERE user_key = NEW.user_key
    ) AS added
    WHERE (pairs.item_key = NEW.item_key AND pairs.other_key = added.other_key)
        OR (pairs.item_key = added.other_key AND pairs.other_key = NEW.item_key);

    INSERT INTO call_store_new_pairs VALUES (NEW.user_key, NEW.item_key);
END;
