-- One row per event and star rating, with who did it. A guest's basket stands for a person, and is
-- cast to a BLOB so that it equals no user's id. Guests with no basket are all one `person`, but
-- each of their events is a different `person_for_item`.
SELECT
    acted_at,
    item_id,
    positive,
    coalesce(user_id, CAST(guest_basket AS BLOB)) AS person,
    coalesce(user_id, CAST(nullif(guest_basket, '') AS BLOB), event) AS person_for_item
FROM dated_events
UNION ALL
SELECT rated_at, item_id, 1, user_id, user_id
FROM star_ratings CROSS JOIN user_keys USING (user_key) CROSS JOIN item_keys USING (item_key);
