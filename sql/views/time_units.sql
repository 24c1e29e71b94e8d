-- One row per unit of Unix time, with the least number that is taken to be in it. As seconds,
-- 1e11 would be the year 5138.
SELECT 0 AS least, 1.0 AS per_second
UNION ALL SELECT 1e11, 1e3
UNION ALL SELECT 1e14, 1e6
UNION ALL SELECT 1e17, 1e9;
