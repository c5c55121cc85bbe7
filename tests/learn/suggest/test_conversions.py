"""The types that are chosen for a field's texts."""

import pytest

from crawlerhub.learn.search.targets import document_of
from crawlerhub.learn.suggest.conversions import conversion_for
from tests.learn.suggest.helpers import page_of

NUMBER, DATE = {"as": "number"}, {"as": "date"}


@pytest.mark.parametrize(
    ("texts", "language", "steps"),
    [
        (["AU $1,299.00", "AU $5", "-"], "", NUMBER),
        (["$10", "€17"], "", {}),
        (["1.299 €"], "en", NUMBER | {"locale": "de"}),
        (["1.250 €", "2,50 €"], "en", NUMBER | {"locale": "de"}),
        (["1.250"], "de", NUMBER | {"locale": "de"}),
        (["1.250"], "", NUMBER),
        (["007", "8"], "", {}),
        (["205 g"], "", {}),
        (["$5 - $9"], "", {}),
        (["1.2.3"], "", {}),
        (["3 March 2024", "2024年3月5日"], "", DATE),
        (["03/01/2024", "25/01/2024"], "en", DATE | {"locale": "en-GB"}),
        (["03/01/2024"], "fr", DATE | {"locale": "fr"}),
        (["03/01/2024"], "en", DATE),
        (["2024-03-01 10:00"], "", {"as": "datetime"}),
        (["2 days ago"], "", {}),
        (["1 March - 3 May 2024"], "", {}),
        (["3 March 2024", "soon"], "", {}),
    ],
)
def test_a_type_is_chosen_only_if_it_loses_nothing(texts, language, steps):
    document = document_of(page_of(f'<html lang="{language}"><p>x'))
    assert conversion_for(texts, document) == steps
