-- Adds a rating to `magnitudes`, or with a `sign` of -1 takes it out. That table groups the ratings
-- by their number of digits, which is how the view `scale` finds outliers.
CREATE VIEW call_count_magnitude (sign, rating) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER count_magnitude INSTEAD OF INSERT ON call_count_magnitude
BEGIN
    INSERT INTO magnitudes (digits, ratings, rating_sum, square_sum)
    VALUES (
        max(length(CAST(min(abs(NEW.rating), 1e18) AS INTEGER)), 2),
        NEW.sign,
        NEW.sign * NEW.rating,
        NEW.sign * NEW.rating * NEW.rating
    )
    ON CONFLICT (digits) DO UPDATE SET
        ratings = ratings + excluded.ratings,
        rating_sum = rating_sum + excluded.rating_sum,
        square_sum = square_sum + excluded.square_sum;

    DELETE FROM magnitudes WHERE NEW.sign < 0 AND ratings = 0;
END;
