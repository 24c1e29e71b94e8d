-- One row per "request": a user and a model that must score items for them. That is the model that
-- serves the user and, if it is a blend, each of its members.
-- Throughout sql/score, CROSS JOIN tells SQLite to keep the tables in the order written.
SELECT served.user_id, served.user_key, models.model_key, models.shape, models.member_index
FROM served_models AS served
CROSS JOIN models ON models.served_key = served.served_key;
