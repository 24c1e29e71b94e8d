-- One row: how many user-item pairs in `new_totals` have a rating other than their total. Totals
-- that an import has postponed are not counted.
SELECT count(*)
FROM new_totals AS wanted
LEFT JOIN ratings USING (user_id, item_id)
WHERE (user_id, item_id) NOT IN pending_totals AND CASE
    WHEN rating IS NULL THEN total > threshold
    ELSE total <= threshold OR abs(rating - total) > 1e-9 * max(1, abs(total))
END;
