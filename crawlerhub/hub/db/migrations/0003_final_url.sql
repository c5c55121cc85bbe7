-- Where a redirect led when the URL was last read.
ALTER TABLE urls ADD COLUMN final_url TEXT;
