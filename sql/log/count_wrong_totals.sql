-- One row: how many of the stale pairs have a rating other than the one that is due.
-- Those that an import has yet to total are no fault.
SELECT count(*)
FROM new_totals AS due
LEFT JOIN ratings USING (user_id, item_id)
WHERE (user_id, item_id) NOT IN pending_totals AND CASE
    WHEN rating IS NULL THEN total > threshold
    ELSE total <= threshold OR abs(rating - total) > 1e-9 * max(1, abs(total))
END;
