-- What is left of a run's seeding or ending, as JSON. A run that has any is unfinished.
ALTER TABLE runs ADD COLUMN work TEXT;
-- This is 0 while that work keeps the run from giving out leases.
ALTER TABLE runs ADD COLUMN leasing INTEGER NOT NULL DEFAULT 1;

-- The links that a start hook has given, until they have been queued.
CREATE TABLE hook_links (
    run BIGINT NOT NULL,
    number INTEGER NOT NULL,
    links {blob} NOT NULL,
    PRIMARY KEY (run, number)
);

-- How many new pages in a row, each linked from the one before, ended with this one.
ALTER TABLE urls ADD COLUMN hops INTEGER NOT NULL DEFAULT 0;
