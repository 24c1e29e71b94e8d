-- One row per event that models and experiments may learn from: all but those of the kind `seen`,
-- unless the owner has given that kind a weight.
SELECT * FROM weighed_events WHERE usual_kind IS NOT 'seen' OR weight <> 0;
