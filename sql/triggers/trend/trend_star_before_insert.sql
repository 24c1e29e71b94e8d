-- An import writes `keyed_ratings` with REPLACE, which removes a row without firing a delete
-- trigger.
CREATE TRIGGER trend_star_before_insert BEFORE INSERT ON keyed_ratings
WHEN NOT (SELECT totalled FROM state)
BEGIN
    INSERT INTO call_count_star_rating
    SELECT -1, user_key, item_key, rated_at FROM keyed_ratings
    WHERE user_key = NEW.user_key AND item_key = NEW.item_key;
END;
