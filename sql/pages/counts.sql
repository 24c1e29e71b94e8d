-- One row: how much the file holds.
SELECT users, items, ratings, (SELECT count(*) FROM events) AS events FROM totals;
