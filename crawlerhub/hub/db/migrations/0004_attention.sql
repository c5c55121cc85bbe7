-- The version came from the rule file, and replaced a rollback that the file never had.
ALTER TABLE versions ADD COLUMN undid_rollback INTEGER NOT NULL DEFAULT 0;
