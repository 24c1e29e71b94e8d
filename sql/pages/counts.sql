-- One row: how much the file holds.
SELECT users, items, ratings, events FROM totals, trend_state;
