-- One row per item and neighbor of it that may be shown. Filter on item_id.
SELECT * FROM neighbors WHERE other_id NOT IN hidden_items;
