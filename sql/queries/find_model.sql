-- At most one row: the named model, else that of the user's arm, else the one that does the job.
-- For a rating, an arm that only ranks gives way.
SELECT
    model_key,
    name,
    shape,
    (SELECT group_concat(shape) FROM models AS member WHERE member.served_key = models.model_key),
    predicts_ratings,
    coalesce(models.lowest, totals.lowest),
    coalesce(models.highest, totals.highest),
    ordinal,
    seed,
    trained_at,
    state.pairs_stored,
    state.pairs_cut,
    repeats,
    EXISTS (
        SELECT 1 FROM models AS member CROSS JOIN model_steps USING (model_key)
        WHERE member.served_key = models.model_key
    ),
    revision,
    (
        SELECT max(CASE
            WHEN coalesce(member_label, spec) GLOB 'trending*' THEN 'trending'
            WHEN coalesce(member_label, spec) GLOB 'popular*' THEN 'popular'
        END)
        FROM models AS member WHERE member.served_key = models.model_key
    )
FROM models, state, totals
WHERE CASE
    WHEN :name IS NOT NULL THEN name = :name
    ELSE model_key = coalesce(
        (
            SELECT model_key FROM arms
            WHERE user_id = :user_id AND (predicts_ratings OR :job <> 'rating')
        ),
        (SELECT model_key FROM serving_models WHERE job = :job)
    )
END;
