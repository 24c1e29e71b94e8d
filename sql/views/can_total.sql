-- One row: whether the file has no ratings but likes, which are totals of one event each.
SELECT ratings = 0 OR (lowest = 1 AND highest = 1) AS can_total FROM totals;
