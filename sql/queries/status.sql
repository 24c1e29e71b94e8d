-- One row: what the file holds, besides its models.
SELECT
    (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS bytes,
    totals.ratings,
    totals.users,
    totals.items,
    iif(totalled, (SELECT min(rating) FROM keyed_ratings), totals.lowest) AS lowest,
    iif(totalled, (SELECT max(rating) FROM keyed_ratings), totals.highest) AS highest,
    (SELECT count(title) FROM items) AS titles,
    CASE WHEN state.pairs_stored THEN (SELECT count(*) FROM pairs) / iif(pairs_cut, 1, 2) END AS pairs,
    CASE WHEN state.pairs_cut THEN state.neighbors END AS neighbors,
    state.max_pairs,
    (SELECT count(*) FROM hidden_items) AS hidden,
    (SELECT group_concat(user_id, ', ') FROM crawlers) AS crawlers,
    (SELECT count(*) FROM events) AS events,
    (SELECT count(name) FROM models) AS models,
    (SELECT model_a || ' against ' || model_b FROM experiments WHERE stopped_at IS NULL) AS experiment
FROM state, totals;
