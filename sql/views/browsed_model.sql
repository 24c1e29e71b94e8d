-- The one model whose neighbors similar_items shows. A request may put another in its place.
SELECT default_key AS served_key FROM state;
