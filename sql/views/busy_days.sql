-- One row for each of the latest 36 busy days, which is enough to cover the five recent weeks.
-- A day is busy if it had at least half as many people as the average of the 28 active days before
-- it. Each of those is capped at 20 people, so a day with ten is always busy. One exception: the
-- last active day is not busy if it had only one person, after more than a week with nobody.
WITH active AS NOT MATERIALIZED (
    SELECT day, people FROM active_days
    WHERE people > 0 AND day <= (SELECT horizon_day FROM trend_state)
)

SELECT day
FROM active AS this
WHERE CASE
    WHEN people >= 10 THEN 1
    WHEN people = 1 AND day = (SELECT max(day) FROM active)
        AND day - 7 > (SELECT max(day) FROM active WHERE day < this.day) THEN 0
    ELSE 2 * people >= (
        SELECT coalesce(avg(min(people, 20)), 0)
        FROM (SELECT people FROM active WHERE day < this.day ORDER BY day DESC LIMIT 28)
    )
END
ORDER BY day DESC
LIMIT 36;
