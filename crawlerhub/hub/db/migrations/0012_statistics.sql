-- PostgreSQL takes a dataset or a run that is newer than its statistics to have no rows, and may
-- then read all of them for each one that is looked up. With none, it assumes that there are many.
-- Setting a column's type, even to the same, drops the statistics that it has.
{postgres} ALTER TABLE urls ALTER dataset TYPE BIGINT, ALTER dataset SET STATISTICS 0;
{postgres} ALTER TABLE items ALTER dataset TYPE BIGINT, ALTER dataset SET STATISTICS 0;
{postgres} ALTER TABLE newcomers ALTER dataset TYPE BIGINT, ALTER dataset SET STATISTICS 0;
{postgres} ALTER TABLE snapshots ALTER dataset TYPE BIGINT, ALTER dataset SET STATISTICS 0;
{postgres} ALTER TABLE changes ALTER dataset TYPE BIGINT, ALTER dataset SET STATISTICS 0;
{postgres} ALTER TABLE changes ALTER run TYPE BIGINT, ALTER run SET STATISTICS 0;
{postgres} ALTER TABLE queue ALTER run TYPE BIGINT, ALTER run SET STATISTICS 0;
{postgres} ALTER TABLE lanes ALTER run TYPE BIGINT, ALTER run SET STATISTICS 0;
