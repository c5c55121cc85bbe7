-- The latest calls that must not be carried out twice, from clients that know several hubs.
CREATE TABLE receipts (
    id {serial},
    digest TEXT NOT NULL UNIQUE,  -- of the client's key and the call's path
    attempt INTEGER NOT NULL,  -- only this attempt may write
    wrote INTEGER NOT NULL DEFAULT 0,
    answer TEXT
);

-- The parts of bodies that are too large for one request, until their call takes them.
CREATE TABLE body_parts (
    digest TEXT NOT NULL,  -- of the whole body
    number INTEGER NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    data {blob} NOT NULL,
    PRIMARY KEY (digest, number)
);
