-- One row per item and neighbor of it that is not hidden. Filter on item_id.
SELECT * FROM neighbors WHERE other_id NOT IN hidden_items;
