-- In a whole table of item pairs: for each other item that the user has rated, adds one co-rater
-- and the squared difference to both rows of that pair, (A, B) and (B, A).
CREATE TRIGGER add_to_pairs AFTER INSERT ON keyed_ratings
WHEN (SELECT pairs_stored AND NOT pairs_cut FROM state)
BEGIN
    INSERT INTO pairs (item_key, other_key, co_raters, sum_sq_diff)
    SELECT
        iif(side.forward, NEW.item_key, other.item_key),
        iif(side.forward, other.item_key, NEW.item_key),
        1,
        (NEW.rating - other.rating) * (NEW.rating - other.rating)
    FROM (SELECT 1 AS forward UNION ALL SELECT 0) AS side
    CROSS JOIN keyed_ratings AS other
    WHERE other.user_key = NEW.user_key AND other.item_key <> NEW.item_key
    ON CONFLICT (item_key, other_key) DO UPDATE
    SET co_raters = co_raters + 1, sum_sq_diff = sum_sq_diff + excluded.sum_sq_diff;
END;
