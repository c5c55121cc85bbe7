"""A rule's proxies are read as people write them."""

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.rules.requests import proxy_url

PASSWORD = "open-sesame"


@pytest.mark.parametrize(
    ("text", "secret", "url"),
    [
        ("proxy.example:3128", "", "http://proxy.example:3128"),
        ("socks5://me:a@proxy.example", "", "socks5://me:a@proxy.example:1080"),
        ("HTTPS://proxy.example/", "", "https://proxy.example:443"),
        ("http://me:p%40ss@[::1]:8080", "", "http://me:p%40ss@[::1]:8080"),
        ("me:${secret.P}@p.example:1", "a@b:/#%41", "http://me:a%40b%3A%2F%23%2541@p.example:1"),
        ("${secret.P}@p.example:1", "me:a%41", "http://me:a%2541@p.example:1"),
        ("${secret.P}", "http://me:p%40ss@p.example:1\n", "http://me:p%40ss@p.example:1"),
    ],
)
def test_a_proxy_is_read_as_people_write_it(monkeypatch, text, secret, url):
    monkeypatch.setenv("CRAWLERHUB_SECRET_P", secret)
    assert proxy_url(text) == url


def test_a_bad_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_P", f"ftp://me:{PASSWORD}@p.example:1")
    with pytest.raises(UsageError, match=r"has \$\{secret.P\}: ftp:// is not") as caught:
        proxy_url("${secret.P}")
    assert PASSWORD not in str(caught.value)
