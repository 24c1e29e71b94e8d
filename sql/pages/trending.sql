-- One row per item of the ten most active lately.
SELECT item_id, title, score FROM trending_items LIMIT 10;
