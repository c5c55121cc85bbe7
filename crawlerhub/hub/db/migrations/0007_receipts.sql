-- The latest calls that must not be carried out twice, from clients that know several hubs.
CREATE TABLE receipts (
    id {serial},
    digest TEXT NOT NULL UNIQUE,  -- of the client's key and the call's path
    attempt INTEGER NOT NULL,  -- only this attempt may write
    wrote INTEGER NOT NULL DEFAULT 0,
    answer TEXT
);
