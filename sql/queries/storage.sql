-- One row: where the file is, how many of its bytes are free, and whether writes go via the log.
SELECT file, freelist_count * page_size, journal_mode = 'wal'
FROM pragma_database_list, pragma_freelist_count, pragma_page_size, pragma_journal_mode
WHERE name = 'main';
