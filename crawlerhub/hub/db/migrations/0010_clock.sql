-- Its one row lets a hub see that the clock has stepped, even while no hub ran.
CREATE TABLE clock (
    seen DOUBLE PRECISION NOT NULL,  -- about the time of the last write, or 0 before the first
    leap DOUBLE PRECISION NOT NULL,  -- how far the clock has lately jumped ahead
    leapt DOUBLE PRECISION NOT NULL  -- when it last did
);
INSERT INTO clock
SELECT COALESCE(MAX(at), 0), 0, 0 FROM (
    SELECT MAX(used) AS at FROM datasets UNION ALL SELECT MAX(served) FROM runs
    UNION ALL SELECT MAX(ended) FROM runs UNION ALL SELECT MAX(seen) FROM servers
) AS times;

-- PostgreSQL's usual index holds about 2,700 bytes in an entry. So these index a hash.
{postgres} ALTER TABLE datasets DROP CONSTRAINT datasets_task_params_key;
{postgres} CREATE UNIQUE INDEX datasets_by_task ON datasets (task, md5(params));
{postgres} ALTER TABLE file_moves DROP CONSTRAINT file_moves_pkey;
{postgres} ALTER TABLE file_moves ADD EXCLUDE USING hash (source WITH =);
{postgres} ALTER TABLE file_moves REPLICA IDENTITY FULL;
