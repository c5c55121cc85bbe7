"""What the hub asks of SQLite beyond its SQL."""

from contextlib import closing

from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.sqlite import Sqlite


def test_a_write_may_still_sort_on_the_disk(tmp_path):
    with closing(Sqlite(tmp_path / "hub.db")) as database:
        migrate(database)
        assert database.write(lambda tx: tx.value("PRAGMA temp_store")) == 0
