-- One row per neighbor of an item, nearest first, with how many users rated both. Counting those is
-- slow when the pair is not stored, so it is done only for the neighbors that rank in the first :n.
SELECT
    contenders.other_id,
    contenders.similarity,
    coalesce(
        (SELECT co_raters FROM pairs WHERE item_key = :item_key AND other_key = other.item_key),
        (SELECT count(*) FROM co_ratings WHERE item_key = other.item_key AND other_key = :item_key)
    ) AS co_raters,
    items.title
FROM (
    SELECT other_id, similarity, rank() OVER (ORDER BY round(similarity, 9) DESC) AS position
    -- The OFFSET stops SQLite from inlining this, which would compute each similarity twice.
    FROM (SELECT other_id, similarity FROM similar_items WHERE item_id = :item_id LIMIT -1 OFFSET 0)
) AS contenders
CROSS JOIN item_keys AS other ON other.item_id = contenders.other_id
LEFT JOIN items ON items.item_id = contenders.other_id
WHERE contenders.position <= :n
ORDER BY round(contenders.similarity, 9) DESC, co_raters DESC, other.id_order, other.item_id
LIMIT :n;
