-- One row per item that a request's scores by the built-in models rest on.
SELECT DISTINCT rated_key FROM sources;
