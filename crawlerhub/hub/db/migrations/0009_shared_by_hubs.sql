-- The last batch of start URLs that was taken from Redis for a task.
CREATE TABLE start_batches (
    task TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    batch TEXT NOT NULL,
    refusals TEXT NOT NULL  -- for each of its links, why it was not added, or null
);
