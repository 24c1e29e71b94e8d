-- Sets each incoming rating's outcome by comparing it with the stored one. The later of the two
-- wins. If either has no time, or with :replace, the incoming one wins.
UPDATE incoming
SET outcome = coalesce(
    (
        SELECT CASE
            WHEN incoming.rating <> stored.rating
                THEN iif(incoming.rated_at < stored.rated_at AND NOT :replace, 'older', 'changed')
            WHEN :replace THEN iif(incoming.rated_at IS stored.rated_at, 'unchanged', 'retimed')
            WHEN incoming.rated_at > coalesce(stored.rated_at, -1e999) THEN 'retimed'
            ELSE 'unchanged'
        END
        FROM keyed_ratings AS stored
        WHERE stored.user_key = incoming.user_key AND stored.item_key = incoming.item_key
    ),
    'added'
);
