-- One row: the last day whose activity counts, in days since 1970. It is tomorrow, to allow for
-- time zones. A later time is taken for a mistake.
SELECT CAST(julianday('now') - 2440587.5 AS INTEGER) + 1 AS horizon_day;
