-- One row: what the weight of each kind is divided by. An imported order line has no kind, and so
-- weighs 1. Once a file has such lines it counts in purchases, which keeps a view worth less.
SELECT coalesce(
    (SELECT weight FROM event_kinds WHERE state.in_purchases AND kind = 'purchase' AND weight > 0),
    1.0
) AS unit
FROM state;
