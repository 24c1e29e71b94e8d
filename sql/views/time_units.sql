-- One row per unit of Unix time, from seconds to nanoseconds, with the smallest number that is read
-- as that unit. As seconds, 1e11 would be the year 5138.
SELECT 0 AS least, 1.0 AS per_second
UNION ALL SELECT 1e11, 1e3
UNION ALL SELECT 1e14, 1e6
UNION ALL SELECT 1e17, 1e9;
