-- No rows. Inserting into this view updates `turned_down` for the user-item pairs in `stale_pairs`.
SELECT NULL AS nothing_else WHERE 0;
