-- At most one row: whether an item's neighbors were learned from baskets, as `together` does.
SELECT shape = 'item_weights' AND leads FROM neighbor_source;
