-- One row per user served by a blend and item that any member scores.
-- Windows do the summing, because the members have used the one GROUP BY that a filter on
-- user_id can pass. Members have negative keys, which is a filter that passes it too.
SELECT DISTINCT
    scores.user_id,
    blend.model_key,
    scores.item_key,
    blend.mean + sum(member.blend_weight * scores.score) OVER item * CASE
        -- A predicted rating must not sink because a member has nothing to say.
        WHEN blend.predicts_ratings THEN blend.blend_weight / sum(member.blend_weight) OVER item
        ELSE 1
    END AS score,
    sum(scores.support) OVER item AS support
FROM shape_scores AS scores
CROSS JOIN models AS member ON member.model_key = scores.model_key
CROSS JOIN models AS blend ON blend.model_key = member.served_key
WHERE scores.model_key < 0
WINDOW item AS (PARTITION BY scores.item_key, scores.user_id);
