CREATE TRIGGER trend_star_after_delete AFTER DELETE ON keyed_ratings
WHEN NOT (SELECT totalled FROM state)
BEGIN
    INSERT INTO call_count_star_rating VALUES (-1, OLD.user_key, OLD.item_key, OLD.rated_at);
    INSERT INTO call_update_day_weights VALUES (NULL);
END;
