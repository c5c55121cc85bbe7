import io

import pyarrow.parquet as pq
import pytest

from crawlerhub.export import FORMATS
from tests.hub.driver import Clock, Driver, done, product
from tests.web.servers import Caller, served


@pytest.fixture(autouse=True)
def crawled(hub):
    for name in ("old", "=new"):
        Driver(hub, Clock()).crawl({"/": done("/1"), "/1": product(name)})


def test_every_format_is_a_file(api):
    for name, format in FORMATS.items():
        answer = api.get("tasks/shop/export", params={"format": name})
        assert answer.headers["Content-Type"].startswith(format.media_type)
        assert answer.headers["Content-Disposition"].endswith(f"shop.{name}")


def test_it_takes_a_run_and_the_options_of_csv(api):
    earlier = api.get("tasks/shop/export?format=parquet&run=1").content
    assert pq.ParquetFile(io.BytesIO(earlier)).read()["name"].to_pylist() == ["old"]
    assert "'=new" in api.get("tasks/shop/export?format=csv&params={}").text
    table = api.get("tasks/shop/export?format=csv&bom=true&raw=1").text
    assert table.startswith("\ufeff")
    assert "'=new" not in table


@pytest.mark.parametrize(
    ("path", "status", "told"),
    [
        ("shop/export", 400, "`format`"),
        ("shop/export?format=pdf", 400, "parquet"),
        ("shop/export?format=csv&limit=1", 400, "`limit`"),
        ("shop/export?format=json&bom=true", 400, "option of CSV"),
        ("shop/export?format=csv&run=9", 404, "9"),
        ("absent/export?format=csv", 404, "absent"),
    ],
)
def test_a_bad_call_is_an_error_and_no_file(api, path, status, told):
    answer = api.get(f"tasks/{path}")
    assert (answer.status_code, told in answer.json()["error"]) == (status, True)


@pytest.mark.slow
def test_a_workers_token_gets_no_file(hub):
    with served(hub, token="a" * 32, worker_token="w" * 32) as url, Caller(url) as api:
        worker = {"Authorization": f"Bearer {'w' * 32}"}
        assert api.get("tasks/shop/export?format=csv", headers=worker).status_code == 403
