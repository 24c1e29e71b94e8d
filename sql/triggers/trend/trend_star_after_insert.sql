CREATE TRIGGER trend_star_after_insert AFTER INSERT ON keyed_ratings
WHEN NOT (SELECT totalled FROM state)
BEGIN
    INSERT INTO call_count_star_rating VALUES (1, NEW.user_key, NEW.item_key, NEW.rated_at);
    INSERT INTO call_update_day_weights VALUES (NULL);
END;
