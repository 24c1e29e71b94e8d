-- One row per item that a model other than a blend scores. SQLite pushes no filter into an
-- expression that is used twice, as the stored view uses this one.
SELECT * FROM shape_scores;
