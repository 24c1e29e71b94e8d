-- Takes one rating out of the counts and sums of its item, its user and the whole file.
CREATE TRIGGER subtract_from_counts AFTER DELETE ON keyed_ratings
BEGIN
    UPDATE item_keys
    SET
        rating_count = rating_count - 1,
        -- Subtracting a very large rating would leave rounding error, so that sum is redone.
        rating_sum = iif(
            abs(OLD.rating) < 1e4,
            rating_sum - OLD.rating,
            (SELECT total(rating) FROM keyed_ratings WHERE item_key = OLD.item_key)
        )
    WHERE item_key = OLD.item_key;

    UPDATE user_keys
    SET rating_count = rating_count - 1, changed = (SELECT changes FROM state)
    WHERE user_key = OLD.user_key;

    INSERT INTO call_count_magnitude VALUES (-1, OLD.rating);

    UPDATE totals SET
        users = users - (SELECT rating_count = 0 FROM user_keys WHERE user_key = OLD.user_key),
        items = items - (SELECT rating_count = 0 FROM item_keys WHERE item_key = OLD.item_key),
        ratings = ratings - 1,
        rating_sum = rating_sum - OLD.rating,
        square_sum = square_sum - OLD.rating * OLD.rating;

    -- If this was the last rating at the lowest or the highest value, everything is recounted,
    -- which also repairs rounding in the sums. With totals of events that would happen too often,
    -- so in a large file of them `lowest` and `highest` are only bounds until the next recount.
    UPDATE totals
    SET (users, items, ratings, rating_sum, square_sum, lowest, highest) = (SELECT * FROM true_totals)
    WHERE CASE -- unlike AND, this makes SQLite run the cheap test before the search
        WHEN OLD.rating IN (lowest, highest) AND (ratings < 1000 OR NOT (SELECT totalled FROM state))
        THEN NOT EXISTS (SELECT 1 FROM keyed_ratings WHERE rating = OLD.rating)
    END;
END;
