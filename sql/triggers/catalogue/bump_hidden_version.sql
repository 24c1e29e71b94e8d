-- Raises the number by which a server caches the hidden items. bump_catalogue_version says why the
-- step is random.
CREATE VIEW call_bump_hidden_version (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER bump_hidden_version INSTEAD OF INSERT ON call_bump_hidden_version
BEGIN
    UPDATE state SET hidden_changes = hidden_changes + 1 + (random() & 0xFFFFFFF);
END;
