-- No rows. Inserting here counts a rating in `magnitudes`, or with a sign of -1 takes it out.
SELECT NULL AS sign, NULL AS rating WHERE 0;
