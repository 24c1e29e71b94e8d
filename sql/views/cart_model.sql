-- One row: the model of the `cart` job.
--
-- Until one is chosen, the ranking model does the job if it relates items to each other. The winner
-- of `tune` does not: it was judged on whole histories, and tends to offer every cart the same best
-- sellers. A built-in model stands in for those, provided that it has stored pairs to read.
SELECT coalesce(
    (SELECT model_key FROM job_models WHERE job = 'cart'),
    iif(
        NOT (SELECT pairs_stored FROM state) OR (
            SELECT name <> 'tuned' AND model_key IN (SELECT served_key FROM relating_models)
            FROM models WHERE model_key = default_models.served_key
        ),
        default_models.served_key,
        (SELECT built_in_key FROM automatic_model)
    )
) AS served_key
FROM default_models;
