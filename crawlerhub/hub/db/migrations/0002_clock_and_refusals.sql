-- What else a stored page's extraction saw. Only workers read it.
ALTER TABLE snapshots ADD COLUMN context {blob};

-- When the run in `complete` started. It is kept here because retention may drop that run.
ALTER TABLE datasets ADD COLUMN last_run DOUBLE PRECISION;
-- The dataset's `last_run` when the run was created. With `started`, it is the run's clock.
ALTER TABLE runs ADD COLUMN last_run DOUBLE PRECISION;

-- Older runs do not say whether they were complete, so the finished ones up to `complete` count.
UPDATE runs SET last_run = (
    SELECT earlier.started FROM runs earlier JOIN datasets d ON d.id = earlier.dataset
    WHERE earlier.dataset = runs.dataset AND earlier.idle = 0 AND earlier.id < runs.id
        AND earlier.id <= d.complete AND earlier.partial = 0
        AND (earlier.state = 'finished' OR earlier.id = d.complete)
    ORDER BY earlier.id DESC LIMIT 1
);
UPDATE datasets SET last_run = (SELECT started FROM runs WHERE runs.id = datasets.complete);

-- The host has refused us, and has not answered since.
ALTER TABLE hosts ADD COLUMN refusing INTEGER NOT NULL DEFAULT 0;
CREATE INDEX hosts_refusing ON hosts (rest_until) WHERE refusing = 1;

-- How often in a row the host has rested because it refused this run.
ALTER TABLE lanes ADD COLUMN rests INTEGER NOT NULL DEFAULT 0;
-- The link to a page that the host has served in this run.
ALTER TABLE lanes ADD COLUMN answered TEXT;
