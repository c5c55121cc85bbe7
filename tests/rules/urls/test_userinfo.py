import pytest

from crawlerhub.rules import Link
from crawlerhub.rules.urls.userinfo import hide_passwords, split_userinfo


def test_an_at_sign_after_the_host_is_no_user():
    link = Link("http://shop.test/@ann?to=a:b@c", "page")
    assert split_userinfo(link) == link
    assert hide_passwords(link.url) == link.url


@pytest.mark.parametrize(("password", "shown"), [("p@ss", "***"), ("${secret.PW}", "${secret.PW}")])
def test_a_password_is_hidden_but_a_secrets_name_is_not(password, shown):
    assert (
        hide_passwords(f"see https://ann:{password}@a.test/") == f"see https://ann:{shown}@a.test/"
    )
