-- A condition on `events`: whether one could be the same as an imported event, or came from the
-- source that is being synced. The lists are JSON arrays.
(
    coalesce(acted_at BETWEEN :first AND :last, :untimed)
    AND (item_id IS NULL OR item_id IN (SELECT value FROM json_each(:items)))
)
OR basket_id IN (SELECT value FROM json_each(:baskets))
OR event_id IN (SELECT value FROM json_each(:ids))
OR (sources IS NOT NULL AND :source IN (SELECT value FROM json_each(sources)))
