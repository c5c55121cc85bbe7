import pytest

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


@pytest.mark.parametrize(
    ("path", "headers"), [("/nope", {}), ("/api", BROWSER), ("/api/v1/nope", BROWSER)]
)
def test_an_unknown_address_gives_json_to_programs_and_in_the_api(api, path, headers):
    response = api.get(path, headers=headers)
    assert response.status_code == 404
    assert response.json() == {"error": f"There is no GET {path}. See /openapi.json."}


def test_an_unknown_address_gives_a_browser_a_page_with_the_dashboards_policy(api):
    for path, status in [("/apiary", 404), ("/tasks/shop/nope", 404), ("/sign-out", 405)]:
        response = api.get(path, headers=BROWSER)
        assert response.status_code == status
        assert f"There is no page at {path}." in response.text
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
