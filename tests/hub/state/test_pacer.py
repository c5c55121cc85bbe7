from contextlib import closing

from crawlerhub.hub.db.sqlite import Sqlite
from crawlerhub.hub.state.pacer import Pacer


def test_a_large_batch_makes_its_own_checkpoint_and_leaves_the_automatic_ones_on(tmp_path):
    def fill(tx):
        tx.many("INSERT INTO notes VALUES (?)", [("x" * 1000,)] * 1000)

    with closing(Sqlite(path := tmp_path / "hub.db")) as database:
        database.write(lambda tx: tx.run("CREATE TABLE notes (text TEXT)"))
        database.write(fill)
        assert path.stat().st_size < 100_000
        Pacer(database).write(fill)
        assert path.stat().st_size > 2_000_000
        assert database.read(lambda tx: tx.value("PRAGMA wal_autocheckpoint")) > 0
