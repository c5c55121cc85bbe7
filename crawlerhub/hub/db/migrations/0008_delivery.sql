-- Its one row says whether this database has been restored from a backup.
CREATE TABLE restores (
    shift BIGINT NOT NULL,  -- what outputs add to a change's `seq`. It is 0 until the first restore
    origin TEXT,            -- on PostgreSQL, where this table was when it was last looked at
    sent DOUBLE PRECISION NOT NULL  -- on SQLite, when an output last sent a batch
);
INSERT INTO restores VALUES (0, NULL, 0);

-- The outputs whose targets have been rid of unknown items since the last restore.
CREATE TABLE checked_outputs (name TEXT PRIMARY KEY);

-- Its target may hold items that a restore has made the hub forget.
ALTER TABLE outputs ADD COLUMN unchecked INTEGER NOT NULL DEFAULT 0;
-- Its copy of the items follows a restore.
ALTER TABLE outputs ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;
-- The file to which it writes, if any, and the outputs folder that owns that file.
ALTER TABLE outputs ADD COLUMN file TEXT;
ALTER TABLE outputs ADD COLUMN folder TEXT;

CREATE TABLE output_folders (
    id TEXT PRIMARY KEY,
    place TEXT NOT NULL,  -- its host name and path
    seen DOUBLE PRECISION NOT NULL  -- when a hub last served it
);

-- The items whose last change a target has refused, and those that it is to get again.
CREATE TABLE set_aside (
    output_dataset BIGINT NOT NULL,
    output_id TEXT NOT NULL,
    id TEXT NOT NULL,  -- the item's, as targets know it
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    seq BIGINT NOT NULL,
    change TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    reason TEXT,  -- NULL if it was not refused, but may have been overwritten by a late batch
    again INTEGER NOT NULL,  -- it waits to be sent again
    PRIMARY KEY (output_dataset, output_id, id),
    FOREIGN KEY (output_dataset, output_id) REFERENCES outputs (dataset, id) ON DELETE CASCADE
);
CREATE INDEX set_aside_again ON set_aside (output_dataset, output_id, seq) WHERE again = 1;
