-- One row: a later time than this is a mistake. The extra day allows for time zones.
SELECT (julianday('now') - 2440587.5 + 1) * 86400 AS horizon;
