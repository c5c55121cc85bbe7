import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crawlerhub.errors import RuleError
from crawlerhub.hub.state.files import file_moves
from crawlerhub.rules import Bundle
from crawlerhub.rules.files.moves import Move
from tests.hub.driver import PAGES, SITE, bundle, done, link, shop

LONG = os.urandom(4000).hex()  # It cannot be compressed.


def test_long_params_that_differ_only_at_their_end_are_two_datasets(driver, hub):
    for size, ending in enumerate("ab", 1):
        driver.work(driver.start(params={"q": LONG + ending}, defaults={"q": ""}), shop(size))
    assert [hub.status("shop", {"q": LONG + ending}).items for ending in "ab"] == [1, 2]


def test_calls_that_make_a_dataset_side_by_side_share_its_run(local_hub):
    local_hub.publish(bundle(defaults={"q": ""}))
    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(lambda _: local_hub.start("shop", {"q": LONG}), range(6)))) == 1


def test_a_long_path_can_be_recorded(local_hub):
    move = Move(Path(LONG[:4000]), None, "digest")
    local_hub.write(lambda tx: file_moves.record(tx, "shop", [move, move]))
    assert local_hub.write(lambda tx: tx.column("SELECT source FROM file_moves")) == [LONG[:4000]]


def test_the_longest_names_keys_and_urls_fit_their_indexes(local, local_hub):
    wide = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 4000)))
    page, url = wide[:255], f"/{LONG[:7000]}"
    site = {"/": done(link(url, page)), url: done(items=[{"name": wide[-200:]}, {"name": wide}])}
    pages = f"{{list: {{follow: {{css: a, to: {page}}}}}, {page}: {{fields: {{name: h1}}}}}}"
    text = f"start: {SITE}/\npages: {pages}"
    local_hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": text}))
    run = local.work(local_hub.start("shop"), site)
    assert (run.state, len(local_hub.items("shop"))) == ("finished", 2)
    with pytest.raises(RuleError, match="over 255 characters"):
        local_hub.publish(bundle(pages={"p" * 256: PAGES["item"]}))
