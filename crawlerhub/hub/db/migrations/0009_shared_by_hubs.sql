-- The last batch of start URLs that was taken from Redis for a task.
CREATE TABLE start_batches (
    task TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    batch TEXT NOT NULL,
    refusals TEXT NOT NULL  -- for each of its links, why it was not added, or null
);

-- The rules folders from which hubs and commands have imported.
CREATE TABLE rule_folders (
    id {serial},
    machine TEXT NOT NULL,
    path TEXT NOT NULL,
    inode TEXT NOT NULL,
    seen DOUBLE PRECISION NOT NULL,
    served DOUBLE PRECISION NOT NULL DEFAULT 0,  -- when a serving hub last looked at it
    UNIQUE (machine, path, inode)
);

-- What each folder had for a task when it was last read. A row outlasts its task's rename or
-- delete, since the file in another folder does.
CREATE TABLE rule_copies (
    task TEXT NOT NULL,
    folder BIGINT NOT NULL REFERENCES rule_folders (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,  -- empty once the file has gone
    version INTEGER NOT NULL,  -- the last one that this folder had
    written DOUBLE PRECISION NOT NULL,  -- by the files' own times
    needed INTEGER NOT NULL,  -- deleting the file ends the task's schedule
    missed DOUBLE PRECISION,  -- since when the file has been missing, while another folder has it
    PRIMARY KEY (task, folder)
);
CREATE INDEX rule_copies_by_folder ON rule_copies (folder);

-- Older formats knew a task's folder by its path alone, or not at all. Nothing else reads
-- `tasks.folder`.
INSERT INTO rule_folders (machine, path, inode, seen)
SELECT DISTINCT '', COALESCE(folder, ''), '', 0 FROM tasks WHERE imported IS NOT NULL;
INSERT INTO rule_copies (task, folder, digest, version, written, needed)
SELECT t.id, f.id, t.imported, t.version, v.created,
    CASE WHEN t.folder IS NULL AND v.origin <> 'file' THEN 0 ELSE 1 END
FROM tasks t JOIN rule_folders f ON f.path = COALESCE(t.folder, '')
JOIN versions v ON v.task = t.id AND v.number = t.version WHERE t.imported IS NOT NULL;

-- Tasks that were renamed or deleted, which a copy of their rule file must not bring back.
CREATE TABLE removed_tasks (
    name TEXT PRIMARY KEY,
    successor TEXT,  -- its new name
    digests TEXT NOT NULL,  -- of its last versions
    at DOUBLE PRECISION NOT NULL
);

-- Only a process on this machine may carry the move out.
ALTER TABLE file_moves ADD COLUMN machine TEXT NOT NULL DEFAULT '';

-- The picker's unsaved rules, and the pages that they are picked on.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    state TEXT NOT NULL,
    bytes BIGINT NOT NULL,  -- with its pages
    used DOUBLE PRECISION NOT NULL
);

CREATE TABLE draft_pages (
    draft TEXT NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    response {blob} NOT NULL,
    frame {blob},  -- the copy that the browser shows, once it has been asked for
    bytes BIGINT NOT NULL,
    PRIMARY KEY (draft, name)
);
