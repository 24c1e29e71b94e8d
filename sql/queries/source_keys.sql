-- One row per rated item that `distance` or `affinity` computes the user's scores from.
SELECT DISTINCT rated_key FROM sources;
