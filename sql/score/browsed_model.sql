-- The one model whose neighbors similar_items shows.
SELECT served_key FROM cart_model;
