-- One row: whether the file can start to total events. It can if it has no ratings, or only likes
-- (ratings of 1), since each like can become one event.
SELECT ratings = 0 OR (lowest = 1 AND highest = 1) AS can_total FROM totals;
