-- The name under which the task's outputs deliver. It is set with their first cursor, and a rename
-- leaves it alone.
ALTER TABLE tasks ADD COLUMN output_name TEXT;
UPDATE tasks SET output_name = id
WHERE id IN (SELECT d.task FROM datasets d JOIN outputs o ON o.dataset = d.id);
CREATE UNIQUE INDEX tasks_by_output_name ON tasks (output_name);

-- Deleted datasets and runs, whose rows in other tables have yet to go.
CREATE TABLE deleted_datasets (id {key});
CREATE TABLE deleted_runs (id {key});

-- What a rename or a delete has to do to a file, or has just done.
CREATE TABLE file_moves (
    source TEXT PRIMARY KEY,
    target TEXT,  -- NULL if the file is deleted
    digest TEXT NOT NULL,
    task TEXT NOT NULL,
    done DOUBLE PRECISION
);

CREATE TABLE logs (
    id {serial},
    run BIGINT UNIQUE REFERENCES runs (id) ON DELETE SET NULL,  -- NULL until its lines have gone too
    lines BIGINT NOT NULL DEFAULT 0,  -- with those that were dropped
    bytes BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE log_lines (
    log BIGINT NOT NULL,
    number BIGINT NOT NULL,
    bytes BIGINT NOT NULL,  -- of the log before this line
    at DOUBLE PRECISION NOT NULL,
    worker TEXT NOT NULL,
    level TEXT NOT NULL,
    source TEXT NOT NULL,
    message TEXT NOT NULL,
    url TEXT,
    PRIMARY KEY (log, number)
);
