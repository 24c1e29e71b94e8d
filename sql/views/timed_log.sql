-- One row if the ratings are the totals of a log with times, else none.
SELECT 1 AS timed FROM state, trend_state WHERE totalled AND recent > 0;
