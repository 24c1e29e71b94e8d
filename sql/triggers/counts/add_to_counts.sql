-- Adds one rating to the counts and sums of its item, its user and the whole file.
CREATE TRIGGER add_to_counts AFTER INSERT ON keyed_ratings
BEGIN
    UPDATE item_keys
    SET rating_count = rating_count + 1, rating_sum = rating_sum + NEW.rating
    WHERE item_key = NEW.item_key;

    UPDATE user_keys
    SET rating_count = rating_count + 1, changed = (SELECT changes FROM state)
    WHERE user_key = NEW.user_key;

    INSERT INTO call_count_magnitude VALUES (1, NEW.rating);

    UPDATE totals SET
        users = users + (SELECT rating_count = 1 FROM user_keys WHERE user_key = NEW.user_key),
        items = items + (SELECT rating_count = 1 FROM item_keys WHERE item_key = NEW.item_key),
        ratings = ratings + 1,
        rating_sum = rating_sum + NEW.rating,
        square_sum = square_sum + NEW.rating * NEW.rating,
        lowest = iif(lowest <= NEW.rating, lowest, NEW.rating),
        highest = iif(highest >= NEW.rating, highest, NEW.rating);
END;
