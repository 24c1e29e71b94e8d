-- One row per arm of an experiment that has users. A user has converted if they had an event of
-- the goal's kind, or with no goal any but a return or a dislike, between their first exposure and
-- the experiment's end, both included. A time in whole seconds stands for any instant of it.
SELECT
    assignments.model,
    count(*) AS users,
    sum(EXISTS (
        SELECT 1 FROM teaching_events AS events
        WHERE events.user_id = assignments.user_id
            AND +events.acted_at <= coalesce(:stopped_at, 1e999)
            AND (
                +events.acted_at >= assignments.exposed_at
                OR +events.acted_at = CAST(assignments.exposed_at AS INTEGER)
            )
            AND coalesce(events.amount, 1) >= 0
            AND CASE
                WHEN :goal IS NULL THEN events.worth >= 0
                WHEN events.kind <> '' THEN events.usual_kind = :goal
                ELSE :goal = 'purchase' AND events.basket_id <> '' -- an order line has no kind
            END
    )) AS converted
FROM assignments
WHERE assignments.experiment_key = :experiment_key
GROUP BY assignments.model;
