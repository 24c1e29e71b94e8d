-- The one model whose neighbors similar_items shows.
SELECT served_key FROM default_models;
