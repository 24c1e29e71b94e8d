-- One row per item with a rating or recent activity, scored by that activity.
SELECT item_key, recent AS score, rating_count AS support FROM trends;
