-- One row per user: the model of their arm in the running experiment, or else the default model.
SELECT
    user_id,
    user_key,
    coalesce(
        (SELECT model_key FROM arms WHERE arms.user_id = user_keys.user_id),
        (SELECT served_key FROM default_models)
    ) AS served_key
FROM user_keys;
