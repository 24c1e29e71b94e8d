-- One row per trial of the last `tune`, best first.
SELECT * FROM tuning_trials ORDER BY rank;
