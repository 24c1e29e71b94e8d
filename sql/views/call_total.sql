-- No rows. Each row of due_ratings is inserted into this view, to be written or removed.
SELECT * FROM due_ratings WHERE 0;
