-- One row per user who is served by a blend and item that any of its members scores. SQLite pushes
-- a filter on user_id down through one GROUP BY only, and the members' scores have that one, so
-- windows do the summing here. `models.member_index` says which models are members. They are also
-- given keys below 0, only so that the WHERE can be pushed down too: it must test a column that the
-- members' scores are grouped by, and grouping by one more would slow every list.
SELECT DISTINCT
    scores.user_id,
    blend.model_key,
    scores.item_key,
    blend.intercept + sum(member.blend_weight * scores.score) OVER item * CASE
        -- Rescale, so that a member with no score for the item does not lower a predicted rating.
        WHEN blend.predicts_ratings THEN blend.total_weight / sum(member.blend_weight) OVER item
        ELSE 1
    END AS score,
    sum(scores.support) OVER item AS support
FROM shape_scores AS scores
CROSS JOIN models AS member ON member.model_key = scores.model_key
CROSS JOIN models AS blend ON blend.model_key = member.served_key
WHERE scores.model_key < 0
WINDOW item AS (PARTITION BY scores.item_key, scores.user_id);
