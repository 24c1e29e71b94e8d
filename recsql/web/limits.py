"""What one request may ask of the server. docs/serving.md states the same."""

BODY_BYTES = 1_000_000
WRITTEN_ROWS = 1_000
TEXT_LENGTH = 1_000  # characters of an id, a title or a tag that is written
LIST_LENGTH = 1_000
OFFSET = 10_000
SECONDS = 10  # of SQL
WRITE_WAIT = 5  # seconds behind this server's other writes
