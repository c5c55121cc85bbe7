import pytest
import requests

from crawlerhub.demo import serving
from crawlerhub.demo.shop import FORM_TOKEN

pytestmark = pytest.mark.slow


@pytest.fixture
def shop():
    with serving() as base:
        yield base


def test_the_redesign_keeps_the_values_and_changes_the_markup(shop):
    with serving(redesign=True) as redesigned:
        old, new = (requests.get(f"{base}/product/oak-lamp").text for base in (shop, redesigned))
    for value in ("Oak Lamp", "$37.25", "12 in stock", "S-1033"):
        assert f">{value}<" in old
        assert f">{value}<" in new
    for markup in ("<h1", 'class="price"', 'class="stock"', "<table"):
        assert markup in old
        assert markup not in new


@pytest.mark.parametrize(
    ("change", "end"), [({}, "/orders"), ({"password": "x"}, "/login"), ({"token": ""}, "/login")]
)
def test_orders_need_the_password_and_the_hidden_field(shop, change, end):
    form = {"user": "demo", "password": "open-sesame", "token": FORM_TOKEN, **change}
    with requests.Session() as session:
        session.post(f"{shop}/login", form)
        assert session.get(f"{shop}/orders").url == shop + end


def test_bad_requests_get_a_4xx(shop):
    paths = ["/product/none", "/category/study?page=4", "/category/study?page=x", "/base.html"]
    assert [requests.get(shop + path).status_code for path in paths] == [404] * 4
    assert requests.get(f"{shop}/api/products?cursor=x").status_code == 400
