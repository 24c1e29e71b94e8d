-- One row: the last day that counts, in days since 1970. A later time is a mistake. It is tomorrow,
-- to allow for time zones.
SELECT CAST(julianday('now') - 2440587.5 AS INTEGER) + 1 AS horizon_day;
