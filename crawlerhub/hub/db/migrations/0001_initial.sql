-- Times are seconds since 1970 by the hub's clock. Flags are 0 or 1. Structured values are JSON.

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    imported TEXT,  -- digest of the rule file at its last import
    folder TEXT,    -- where a serving hub last saw the rule file
    error TEXT      -- what is wrong with the rule file now
);

-- Rule files that a serving hub has refused, of tasks that have no version yet.
CREATE TABLE unloaded (
    task TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    error TEXT NOT NULL
);

CREATE TABLE versions (
    task TEXT NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    main TEXT NOT NULL,
    files TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (task, number)
);

-- A task with the params that were overridden. Its row is the lock for all that belongs to it.
CREATE TABLE datasets (
    id {serial},
    task TEXT NOT NULL REFERENCES tasks (id),
    params TEXT NOT NULL,
    used DOUBLE PRECISION NOT NULL,
    items BIGINT NOT NULL DEFAULT 0,
    seq BIGINT NOT NULL DEFAULT 0,      -- of its last change
    waiting BIGINT NOT NULL DEFAULT 0,  -- URLs added since its last run
    private INTEGER NOT NULL DEFAULT 0, -- an added URL names a private address
    complete BIGINT NOT NULL DEFAULT 0, -- its last run that was evidence for removals
    routed INTEGER NOT NULL DEFAULT 0,  -- the version of the rules that its `outputs` rows follow
    swept DOUBLE PRECISION NOT NULL DEFAULT 0,  -- when retention last went through its URLs
    UNIQUE (task, params)
);

CREATE TABLE added_hosts (
    dataset BIGINT NOT NULL,
    host TEXT NOT NULL,
    PRIMARY KEY (dataset, host)
);

CREATE TABLE runs (
    id {serial},
    dataset BIGINT NOT NULL REFERENCES datasets (id),
    state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'stopped', 'finished', 'failed')),
    reason TEXT,
    partial INTEGER NOT NULL,
    idle INTEGER NOT NULL DEFAULT 0,  -- it only polled pages that had not changed
    started DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION,
    served DOUBLE PRECISION NOT NULL DEFAULT 0,  -- its last lease, for taking turns
    holder TEXT,  -- the worker that holds its session
    delay DOUBLE PRECISION NOT NULL DEFAULT 0,
    concurrency INTEGER NOT NULL DEFAULT 1,
    book TEXT NOT NULL,  -- its counts and statistics
    CHECK ((ended IS NULL) = (state IN ('running', 'paused')))
);
CREATE UNIQUE INDEX runs_unfinished ON runs (dataset) WHERE ended IS NULL;
CREATE INDEX runs_by_dataset ON runs (dataset, idle, id);

CREATE TABLE ticks (
    run BIGINT NOT NULL,
    at BIGINT NOT NULL,
    pages INTEGER NOT NULL,
    items INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (run, at)
);

-- The URL library. Rows outlive runs. While a URL is in the queue, its state there counts.
CREATE TABLE urls (
    id {serial},
    dataset BIGINT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    host TEXT NOT NULL,
    carry TEXT,
    extra TEXT,
    priority INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent BIGINT,
    run BIGINT,  -- that saw it last
    added INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    expiries INTEGER NOT NULL DEFAULT 0,
    gone INTEGER NOT NULL DEFAULT 0,  -- it answered 404 or 410
    again DOUBLE PRECISION,           -- when a poll that finds no change retries this failure
    kept BIGINT NOT NULL DEFAULT 0,   -- the run that keeps it unfetched, negative until its links are
    fetched DOUBLE PRECISION,
    signature TEXT,  -- of the rules and carried values behind its items, NULL when it is due
    etag TEXT,
    last_modified TEXT,
    digest TEXT,
    echoes INTEGER NOT NULL DEFAULT 0,  -- links above it whose pages have its text
    watched TEXT,
    links {blob},
    UNIQUE (dataset, key)
);
CREATE INDEX urls_by_dataset ON urls (dataset, id);
CREATE INDEX urls_by_state ON urls (dataset, state, id);
CREATE INDEX urls_added ON urls (dataset, id) WHERE added = 1;
CREATE INDEX urls_added_skipped ON urls (dataset, page) WHERE added = 1 AND state = 'skipped';
CREATE INDEX urls_with_extra ON urls (dataset, substr(url, 1, 500)) WHERE extra IS NOT NULL;
CREATE INDEX urls_again ON urls (dataset, again) WHERE again IS NOT NULL;
CREATE INDEX urls_watched ON urls (dataset) WHERE watched IS NOT NULL AND parent IS NULL;
CREATE INDEX urls_to_keep ON urls (dataset, kept) WHERE kept < 0;

-- The pending and leased URLs of unfinished runs.
CREATE TABLE queue (
    url {key},
    run BIGINT NOT NULL,
    host TEXT NOT NULL,
    priority INTEGER NOT NULL,
    version INTEGER NOT NULL,  -- of the rules that queued or leased it
    due DOUBLE PRECISION NOT NULL DEFAULT 0,  -- 0 if ready, else when its lease or back-off ends
    attempts INTEGER NOT NULL DEFAULT 0,
    expiries INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    token TEXT,
    worker TEXT,
    started INTEGER NOT NULL DEFAULT 0,
    CHECK ((token IS NULL) = (worker IS NULL) AND (token IS NULL OR due > 0))
);
CREATE INDEX queue_by_run ON queue (run, url);
CREATE INDEX queue_ready ON queue (run, host, priority DESC, url) WHERE due = 0;
CREATE INDEX queue_due ON queue (run, due) WHERE due > 0;
CREATE INDEX queue_by_worker ON queue (worker) WHERE worker IS NOT NULL;
CREATE INDEX queue_by_host ON queue (host, worker) WHERE worker IS NOT NULL;

-- A lane is one run's share of one host.
CREATE TABLE lanes (
    host TEXT NOT NULL,
    run BIGINT NOT NULL,
    wake DOUBLE PRECISION,  -- when to look at it again, NULL while it has no ready URL
    PRIMARY KEY (host, run)
);
CREATE INDEX lanes_by_wake ON lanes (run, wake);

CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    rest_until DOUBLE PRECISION NOT NULL DEFAULT 0,
    pace TEXT NOT NULL
);

CREATE TABLE workers (
    id TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    pid BIGINT NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    seen DOUBLE PRECISION NOT NULL,
    pages BIGINT NOT NULL DEFAULT 0
);

-- Each `crawlerhub serve` that is running.
CREATE TABLE servers (
    id TEXT PRIMARY KEY,
    seen DOUBLE PRECISION NOT NULL
);

CREATE TABLE items (
    id {serial},
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    url BIGINT NOT NULL,  -- its source page
    run BIGINT NOT NULL,  -- that extracted it last
    version INTEGER NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0,  -- its source page no longer gives it
    data TEXT NOT NULL,
    held TEXT,  -- new values that wait for the end of a healthy run
    UNIQUE (dataset, key, page)
);
CREATE INDEX items_by_dataset ON items (dataset, id);
CREATE INDEX items_by_url ON items (url);
CREATE INDEX items_held ON items (dataset, id) WHERE held IS NOT NULL;

-- New items that wait, like `held`, for the end of a healthy run.
CREATE TABLE newcomers (
    id {serial},
    dataset BIGINT NOT NULL,
    run BIGINT NOT NULL,
    url BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX newcomers_by_dataset ON newcomers (dataset, id);
CREATE INDEX newcomers_by_url ON newcomers (url);

-- What a page type gives in healthy runs: of a field, of items, or of links to a type.
CREATE TABLE baselines (
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    signature TEXT NOT NULL,  -- of the part of the rules behind it
    usual TEXT NOT NULL,
    low TEXT NOT NULL,
    alarm BIGINT  -- the run that raised the alarm that stands
);
CREATE INDEX baselines_by_dataset ON baselines (dataset);

CREATE TABLE changes (
    dataset BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    run BIGINT NOT NULL,
    change TEXT NOT NULL CHECK (change IN ('added', 'changed', 'removed')),
    item BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL,
    before TEXT,
    PRIMARY KEY (dataset, seq)
);
CREATE INDEX changes_by_run ON changes (run, seq);
CREATE INDEX changes_by_item ON changes (dataset, item, seq);

-- A cursor for each dataset and output.
CREATE TABLE outputs (
    dataset BIGINT NOT NULL,
    id TEXT NOT NULL,
    label TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,  -- it is in the current rules
    copied BIGINT NOT NULL DEFAULT 0,   -- the last item sent of those that were there before it
    copy_end BIGINT NOT NULL,
    seq BIGINT NOT NULL,                -- of the last change sent
    run BIGINT,                         -- for notices only: the last run dealt with
    alarmed DOUBLE PRECISION,           -- the last notice in a spell of failure
    due DOUBLE PRECISION NOT NULL DEFAULT 0,  -- when its claim or back-off ends
    token TEXT,
    machine TEXT,
    pid BIGINT,
    delivered BIGINT NOT NULL DEFAULT 0,
    sent DOUBLE PRECISION,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (dataset, id)
);

CREATE TABLE schedules (
    task TEXT PRIMARY KEY REFERENCES tasks (id),
    version INTEGER NOT NULL,  -- of the rules that it follows
    schedule TEXT,
    timezone TEXT,
    due DOUBLE PRECISION,
    error TEXT  -- why its last tick started no run
);

CREATE TABLE snapshots (
    url {key},
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    failed INTEGER NOT NULL,
    run BIGINT NOT NULL,
    fetched DOUBLE PRECISION NOT NULL,
    final_url TEXT NOT NULL,
    content_type TEXT NOT NULL,
    encoding TEXT,
    body {blob} NOT NULL,
    links {blob}  -- that the page had before this fetch, or before the alarm
);
CREATE INDEX snapshots_by_dataset ON snapshots (dataset, url);
CREATE INDEX snapshots_by_age ON snapshots (dataset, page, failed, fetched);
