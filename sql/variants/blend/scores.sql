-- One row per item that a blend scores.
SELECT * FROM blend_scores;
