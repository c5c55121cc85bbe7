-- The version came from the rule file, and replaced a rollback that the file never had.
ALTER TABLE versions ADD COLUMN undid_rollback INTEGER NOT NULL DEFAULT 0;

-- The rule's `description` and `tags`, so that a list of tasks loads no rule.
ALTER TABLE tasks ADD COLUMN description TEXT;
ALTER TABLE tasks ADD COLUMN tags TEXT;
-- Its rule file is no longer in `folder`.
ALTER TABLE tasks ADD COLUMN gone INTEGER NOT NULL DEFAULT 0;
-- Why a command could not start its last run.
ALTER TABLE tasks ADD COLUMN refusal TEXT;

-- Its schedule was paused between two runs.
ALTER TABLE datasets ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;

-- The only run that the worker takes.
ALTER TABLE workers ADD COLUMN run BIGINT;

-- For notices only: what needs attention, and what did at the last notice.
ALTER TABLE outputs ADD COLUMN concerns TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE outputs ADD COLUMN told TEXT NOT NULL DEFAULT '{{}}';

CREATE INDEX queue_put_off ON queue (run) WHERE reason IS NOT NULL;
