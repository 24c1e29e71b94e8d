-- Ends the running experiment, by the clock that times exposures and events.
UPDATE experiments
SET stopped_at = round((julianday('now') - 2440587.5) * 86400, 3)
WHERE stopped_at IS NULL;
