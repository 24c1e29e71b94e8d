-- One row per recent day with activity: the weight of a person on that day. `day_weights` stores a
-- copy. A day that is h weeks and d days old weighs (1 - d/14) / 2^h, and nothing after five weeks.
-- Weights are in 224ths, so that they are integers and their sums are exact.
-- Ages count back from the latest busy day. A gap of more than a week between two busy days counts
-- as one day, so that the trend survives a shop's closure.
WITH
steps AS (
    SELECT
        day AS busy_day,
        next_day,
        CASE WHEN next_day IS NULL THEN 0 WHEN next_day - day > 7 THEN 1 ELSE next_day - day END AS step
    FROM (SELECT day, lead(day) OVER (ORDER BY day) AS next_day FROM busy_days)
),

ages AS (
    SELECT day, busy_age - min(day - busy_day, step) AS age
    FROM (SELECT *, sum(step) OVER (ORDER BY busy_day DESC) AS busy_age FROM steps)
    CROSS JOIN active_days
        ON day BETWEEN busy_day AND coalesce(next_day - 1, (SELECT horizon_day FROM trend_state))
    WHERE people > 0
)

SELECT day, (14 - age % 7) * (16 >> (age / 7)) AS weight FROM ages WHERE age < 35;
