-- The worker's hash of all that a page's extraction read. It is NULL unless the page's rows in
-- `items` and its `links` are just what that extraction gave.
ALTER TABLE urls ADD COLUMN checksum TEXT;
-- With a checksum, the notes of that extraction and their examples, as JSON.
ALTER TABLE urls ADD COLUMN remarks TEXT;
