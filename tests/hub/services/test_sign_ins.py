from contextlib import closing

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.services import sign_ins
from crawlerhub.hub.services.sign_ins import SignIns
from tests.hub.driver import Clock


def opened(database_url):
    return closing(open_local_hub(Config(db=database_url)))


def test_a_sign_in_holds_and_ends_on_every_hub_and_after_a_restart(database_url):
    with opened(database_url) as first, opened(database_url) as second:
        ended, kept = (SignIns(first, "token").begin() for _ in range(2))
        assert SignIns(second, "token").holds(ended)
        SignIns(second, "token").end(ended)
        assert not SignIns(first, "token").holds(ended)
    with opened(database_url) as restarted:
        assert [SignIns(restarted, "token").holds(one) for one in (ended, kept)] == [False, True]
        assert not SignIns(restarted, "another token").holds(kept)


def test_only_the_newest_sign_ins_are_kept_and_none_that_has_lapsed(database_url, monkeypatch):
    monkeypatch.setattr(sign_ins, "MOST", 3)
    with opened(database_url) as hub:
        hub.context.clock = clock = Clock()
        kept, cookies = SignIns(hub, "token"), []
        for _ in range(4):
            cookies.append(kept.begin())
            clock.now += 1
        assert list(map(kept.holds, cookies)) == [False, True, True, True]
        clock.now += sign_ins.SECONDS
        cookie = kept.begin()
        [digest] = hub.context.database.read(lambda tx: tx.column("SELECT digest FROM sign_ins"))
        assert cookie not in digest
