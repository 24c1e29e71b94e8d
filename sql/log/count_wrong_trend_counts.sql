-- One row: how many of the trend's stored counts are wrong or missing. Each stored table is compared
-- with what it is derived from, by adding the stored rows and subtracting the true ones.
WITH
dated AS NOT MATERIALIZED (
    SELECT *, CAST(acted_at / 86400 AS INTEGER) AS day
    FROM actions WHERE acted_at >= 0 AND acted_at < 1e11
),

wrong_days AS (
    SELECT day
    FROM (
        SELECT day, actions, people FROM active_days
        UNION ALL
        SELECT day, -count(*), -count(DISTINCT iif(positive, person, NULL)) FROM dated GROUP BY day
    )
    GROUP BY day HAVING sum(actions) <> 0 OR sum(people) <> 0
),

terms (name, day, item_id, term) AS (
    SELECT 'weight', day, NULL, weight FROM day_weights
    UNION ALL
    SELECT 'weight', day, NULL, -weight FROM true_day_weights
    UNION ALL
    SELECT 'people', day, item_id, people FROM item_days
    UNION ALL
    SELECT 'people', day, item_id, -count(DISTINCT person_for_item)
    FROM dated
    WHERE positive AND acted_at >= 86400 * (
        SELECT min(day) FROM (SELECT first_item_day AS day FROM trend_state UNION SELECT day FROM day_weights)
    )
    GROUP BY day, item_id
    UNION ALL
    SELECT 'recent', NULL, item_id, recent FROM recent_items
    UNION ALL
    SELECT 'recent', NULL, item_id, -weight * people FROM day_weights CROSS JOIN item_days USING (day)
    UNION ALL
    SELECT 'all recent', NULL, NULL, recent - (SELECT total(recent) FROM recent_items) FROM trend_state
    UNION ALL
    SELECT 'events', NULL, NULL, events - (SELECT count(*) FROM events) FROM trend_state
)

SELECT (SELECT count(*) FROM wrong_days) + count(*)
FROM (SELECT 1 FROM terms GROUP BY name, day, item_id HAVING sum(term) <> 0);
