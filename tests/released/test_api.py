"""On a release's data, the API answers as that release did. It may only add keys."""

import json

import pytest

from tests.released.hubs import RECENT, Api, json_lines

WORDING = ("error", "problem")  # messages for people, which may be put better


def differences(old, new, tokens, where="answer"):
    """Where `new` breaks a client that expects `old`. Notes each lease's new token in `tokens`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{where}.{key} is missing"
            elif key == "token":
                tokens[value] = new[key]
            elif not (key in WORDING and _are_texts(value, new[key])):
                yield from differences(value, new[key], tokens, f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, tokens, f"{where}[{index}]")
    elif not _is_same(tokens.get(old, old) if isinstance(old, str) else old, new):
        yield f"{where} was {old!r} and is {new!r}"


def _are_texts(*values):
    return all(isinstance(value, str) and value for value in values)


def _is_same(old, new):
    if isinstance(old, float) and old > RECENT:
        return isinstance(new, float) and new > RECENT
    return old == new and isinstance(old, bool) == isinstance(new, bool)


def test_the_recorded_calls_get_the_recorded_answers(data, project):
    api, tokens = Api(project), {}
    api.wait_for_outputs()
    for call in json_lines((data / "calls.jsonl").read_bytes()):
        body = json.dumps(call["body"])
        for old, new in tokens.items():
            body = body.replace(old, new)
        status, answer = api.call(call["method"], call["path"], json.loads(body))
        name = f"{call['method']} {call['path']}"
        assert status == call["status"], (name, answer)
        assert list(differences(call["answer"], answer, tokens)) == [], name


@pytest.mark.parametrize(
    ("new", "found"),
    [
        ({"runs": [{"id": 1, "ended": None, "more": 2}], "more": 3}, []),
        ({"runs": [{"id": 1}]}, ["answer.runs[0].ended is missing"]),
        ({"runs": [{"id": True, "ended": None}]}, ["answer.runs[0].id was 1 and is True"]),
        ({"runs": []}, ["answer.runs was [{'id': 1, 'ended': None}] and is []"]),
    ],
)
def test_the_comparison_allows_only_new_keys(new, found):
    assert list(differences({"runs": [{"id": 1, "ended": None}]}, new, {})) == found
