-- One row: what the file holds, besides the counts of size.sql.
SELECT
    (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS bytes,
    scale.lowest,
    scale.highest,
    (SELECT count(title) FROM items) AS titles,
    CASE WHEN state.pairs_stored THEN (SELECT count(*) FROM pairs) / 2 END AS pairs,
    state.max_pairs,
    (SELECT name FROM models WHERE model_key = state.default_key) AS model,
    (SELECT count(name) FROM models) AS models,
    (SELECT model_a || ' against ' || model_b FROM experiments WHERE stopped_at IS NULL)
FROM state, (SELECT min(rating) AS lowest, max(rating) AS highest FROM keyed_ratings) AS scale;
