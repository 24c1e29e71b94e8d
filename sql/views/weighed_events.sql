-- One row per event, with its weight and its worth, which is weight × amount. A negative amount
-- always takes away, so a return that is marked by both its kind and its sign is one return.
-- A kind with no weight of its own has that of its usual spelling, else none, and is worth 0.
-- An event with no kind weighs 1.
SELECT *, coalesce(iif(amount < 0, abs(weight), weight), 0) * coalesce(amount, 1) AS worth
FROM (
    SELECT
        *,
        CASE WHEN coalesce(kind, '') = '' THEN 1.0 ELSE coalesce(
            (SELECT weight FROM event_kinds WHERE event_kinds.kind = spelled.kind),
            (SELECT weight FROM event_kinds WHERE event_kinds.kind = usual_kind)
        ) / (SELECT unit FROM weight_unit) END AS weight
    FROM (
        SELECT
            rowid AS event,
            *,
            coalesce(
                (
                    SELECT kind FROM kind_spellings
                    WHERE spelling
                        = lower(replace(replace(replace(events.kind, ' ', ''), '_', ''), '-', ''))
                ),
                lower(kind)
            ) AS usual_kind
        FROM events
    ) AS spelled
);
