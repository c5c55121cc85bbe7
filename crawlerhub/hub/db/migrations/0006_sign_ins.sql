-- The browsers that are signed in to the dashboard.
CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,  -- of the cookie, keyed with the hub's token
    expires DOUBLE PRECISION NOT NULL
);
