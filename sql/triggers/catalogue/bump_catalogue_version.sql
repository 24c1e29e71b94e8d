-- Raises the number by which a server caches titles and tags. The step is random because restoring
-- a backup winds the number back, and later changes must not reach a value that is still cached.
CREATE VIEW call_bump_catalogue_version (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER bump_catalogue_version INSTEAD OF INSERT ON call_bump_catalogue_version
BEGIN
    UPDATE state SET catalogue_changes = catalogue_changes + 1 + (random() & 0xFFFFFFF);
END;
