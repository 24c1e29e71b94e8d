-- One row: the file's path, the bytes in its free pages, and whether writes go through the WAL.
SELECT file, freelist_count * page_size, journal_mode = 'wal'
FROM pragma_database_list, pragma_freelist_count, pragma_page_size, pragma_journal_mode
WHERE name = 'main';
