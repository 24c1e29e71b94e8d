-- One row per day with recent activity, and what a person counts for on that day, in 224ths so that
-- sums are exact. At h weeks and d days old that is (1 - d/14) / 2^h, and after five weeks nothing.
-- Ages count back from the latest busy day. More than a week from one busy day to the next is an
-- idle gap, which counts as one day.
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
