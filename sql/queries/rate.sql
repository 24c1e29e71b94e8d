-- Stores one rating.
INSERT INTO ratings (user_id, item_id, rating, rated_at)
VALUES (:user_id, :item_id, :rating, :rated_at)
ON CONFLICT (user_id, item_id) DO UPDATE SET rating = excluded.rating, rated_at = excluded.rated_at;
