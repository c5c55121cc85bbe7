"""What Babel writes in many locales is read back: right or null, and nearly always right."""

import random
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from babel import dates, numbers

from crawlerhub.extract.values.types.dates import DateSetting, to_moment
from crawlerhub.extract.values.types.numbers import to_number
from tests.extract.helpers import FETCHED

pytestmark = pytest.mark.slow

LOCALES = """ar bg ca cs da de de_CH el en en_GB en_IN es es_MX fa fi fr fr_CA he hi hr hu id it ja
    ko lt lv ms nb nl pl pt pt_PT ro ru sv th tr uk vi zh zh_HK zh_TW""".split()  # noqa: SIM905
ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai", "Asia/Kolkata"]


def written_numbers(rng, locale):
    sign, currency = rng.choice([1, 1, -1]), rng.choice(["USD", "EUR", "CHF", "CNY", "INR"])
    number = sign * Decimal(rng.randrange(10 ** rng.randint(1, 12))).scaleb(-rng.randint(0, 3))
    system = rng.choice(["latn", "default"])
    yield numbers.format_decimal(number, locale=locale, numbering_system=system), number
    yield numbers.format_scientific(number, locale=locale, decimal_quantization=False), number
    price, form = round(number, 2), rng.choice(["standard", "accounting", "name"])
    yield numbers.format_currency(price, currency, locale=locale, format_type=form), price
    large = sign * rng.randint(10, 99) * 10 ** rng.randint(1, 12)
    options = {"locale": locale, "fraction_digits": 3}
    for form in "short", "long":
        yield numbers.format_compact_decimal(large, format_type=form, **options), large
    yield numbers.format_compact_currency(large, currency, **options), large


def written_dates(rng, locale):
    """Each with its ISO form. A short form has no zone, and two digits for its year."""
    zone = ZoneInfo(rng.choice(ZONES))
    moment = datetime.fromtimestamp(60 * rng.randrange(14_000_000, 34_000_000), zone)
    for form in "short", "medium", "long", "full":
        yield dates.format_date(moment, form, locale=locale), moment.date().isoformat()
        shown = moment if form in ("long", "full") else moment.replace(tzinfo=None)
        yield dates.format_datetime(moment, form, locale=locale), shown.isoformat()


def assert_never_wrong(results):
    assert [one for one in results if one[1] not in (None, one[2])] == []
    assert sum(got == wanted for _, got, wanted in results) >= 0.95 * len(results)


@pytest.mark.parametrize("locale", LOCALES)
def test_numbers_are_read_back(locale):
    rng = random.Random(locale)
    written = [one for _ in range(40) for one in written_numbers(rng, locale)]
    assert_never_wrong([(text, to_number(text, locale), float(n)) for text, n in written])


@pytest.mark.parametrize("locale", LOCALES)
def test_dates_are_read_back(locale):
    rng, results = random.Random(locale), []
    for text, iso in (one for _ in range(15) for one in written_dates(rng, locale)):
        moment = to_moment(text, DateSetting(locale), FETCHED)
        read = moment and moment.isoformat()
        results.append((text, read, iso if "T" in iso else f"{iso}T00:00:00"))
    assert_never_wrong(results)
