-- One row per neighbor of an item, nearest first, with how many users rated both.
-- With no stored pair, counting those is the dear part, so only what can make the list is counted.
SELECT
    contenders.other_id,
    contenders.similarity,
    coalesce(
        (SELECT co_raters FROM pairs WHERE item_key = :item_key AND other_key = other.item_key),
        (SELECT count(*) FROM co_ratings WHERE item_key = other.item_key AND other_key = :item_key)
    ) AS co_raters,
    items.title
FROM (
    SELECT other_id, similarity, rank() OVER (ORDER BY round(similarity, 9) DESC) AS place
    FROM similar_items
    WHERE item_id = :item_id
) AS contenders
CROSS JOIN item_keys AS other ON other.item_id = contenders.other_id
LEFT JOIN items ON items.item_id = contenders.other_id
WHERE contenders.place <= :n
ORDER BY round(contenders.similarity, 9) DESC, co_raters DESC, other.id_order, other.item_id
LIMIT :n;
