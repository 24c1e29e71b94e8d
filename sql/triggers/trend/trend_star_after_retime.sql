CREATE TRIGGER trend_star_after_retime AFTER UPDATE OF rated_at ON keyed_ratings
WHEN NEW.rated_at IS NOT OLD.rated_at AND NOT (SELECT totalled FROM state)
BEGIN
    INSERT INTO call_count_star_rating VALUES (-1, OLD.user_key, OLD.item_key, OLD.rated_at);
    INSERT INTO call_count_star_rating VALUES (1, NEW.user_key, NEW.item_key, NEW.rated_at);
    INSERT INTO call_update_day_weights VALUES (NULL);
END;
