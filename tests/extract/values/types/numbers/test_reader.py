"""Numbers as pages write them, with the right value (model-labelled)."""

import pytest

from tests.extract.helpers import read_as

ACROSS_ELEMENTS = [
    ("$24<sup>95</sup>", 24.95),
    ("$24 <sup>95</sup>", 24.95),
    ("24<sup>.95</sup>", 24.95),
    ("24⁹⁵ €", 24.95),
    ("1.299<sup>00</sup> €", 1299),
    ("173<sup>34</sup> <span>Lei</span>", 173.34),
    ("$24.95<sup>12</sup>", 24.95),
    ("4210<sup><a>12</a></sup>", 4210),
    ("<sup>1</sup>4210", 4210),
    ("<sup>95</sup>", 95),
    ("CO<sub>2</sub> 120 g", 120),
    ("<i>$</i><b>24<i>.</i></b><u>95</u>", 24.95),
    ("<p>24</p><p>,95 €</p>", 24.95),
    ("1<i>,</i>299.50", 1299.5),
    ("<s>19.99</s><b>14.99</b>", 19.99),
    ("<i>4.5</i><b>128</b> reviews", 4.5),
    ("<i>1</i><i>2</i><i>3</i><i>4</i>", 1234),
    ("<a>1</a><a>2</a><a>3</a>", 1),
    ("12<!-- -->34", 1234),
    ("<table><td>1<td>299</table>", 1),
    ("<b>1.2M</b><i>views</i>", 1_200_000),
    ("<b>3.5</b><p>万</p>", 35_000),
    ("<i>Dec 12</i><i>$10</i>", 12),
    ("19<sup>€99</sup>", 19.99),
    ("35€ 99", 35.99),
    ("19€ 25€", 19),
    ("$5, 10 left", 5),
    ("$5 20% off", 5),
    ("Rated 4. 12 reviews", 4),
    ("38, 40, 42", 38),
    ("1.899,-", 1899),
    ("¥24<sup>.9</sup>", 24.9),
    ("<i>1</i><i>2</i><i>3</i><i>.45</i>", 123.45),
    ("1<wbr>234<wbr>567", 1_234_567),
    ("350<sup>万</sup>", 3_500_000),
    ("<p>$1.5</p><p>million</p>", 1_500_000),
    ("<i>A</i>-<i>6805</i>", 6805),
    ("120m<sup>2</sup>", 120),
    ("<a>AAPL</a><i>-1.25%</i>", -1.25),
]
MULTIPLIED = [
    ("1万2千", 12_000),
    ("1万5", 15_000),
    ("1万零5", 10_005),
    ("3万5000円", 35_000),
    ("1亿2000万", 120_000_000),
    ("1억 2천만원", 120_000_000),
    ("3万 5人", 30_000),
    ("10余万", 100_000),
    ("1,234万", 12_340_000),
    ("3兆円", 3 * 10**12),
    ("5兆", 5),
    ("5千克", 5),
    ("5万千米", 50_000),
    ("5百分点", 5),
    ("15-25K·13薪", 15_000),
    ("8000-1.2万", 8000),
    ("1.2k人", 1200),
    ("1.2w人", 12_000),
    ("10w+", 100_000),
    ("$5m", 5_000_000),
    ("£3bn", 3 * 10**9),
    ("$5M/year", 5_000_000),
    ("15 k€", 15_000),
    ("5 MSEK", 5_000_000),
    ("1 T$", 1),
    ("₹45L", 4_500_000),
    ("Rs 10 lakh crore", 10**13),
    ("1,5 млн ₽", 1_500_000),
    ("2 mil millones", 2 * 10**9),
    ("2 Billionen", 2 * 10**12),
    ("6 Bio Eier", 6),
    ("3 millionaires", 3),
    ("1 million 200 thousand", 1_200_000),
    ("by S4M", 4),
    ("350万3室2厅", 3_500_000),
    ("85万8500元/平", 850_000),
    ("12万 3千评论", 120_000),
    ("3만 5000원", 35_000),
    ("3个亿", 300_000_000),
    ("功率：7.5w", 7.5),
    ("5 bis 10 Mio.", 5_000_000),
    (f"{'9' * 30}万 2人", f"{'9' * 30}0000"),
]
OTHERS = [
    ("三万五", 35_000),
    ("一百零五", 105),
    ("壹万贰仟元整", 12_000),
    ("三四十", None),
    ("万一", None),
    ("一共5件", 5),
    ("½", 0.5),
    ("1½", 1.5),
    ("1 1/2 cups", 1.5),
    ("4/5", 4),
    ("1.5×10<sup>3</sup>", 1500),
    ("1.5 × 10⁻³", 0.0015),
    ("零下5度", -5),
    ("涨幅-5%", -5),
    ("CHF-5.00", -5),
    ("-kr 5", -5),
    ("(0.31 seconds)", 0.31),
    ("(£9.45/Unit)", 9.45),
    ("Err:502", None),
    ("$1,250", 1250),
    ("9块9", 9.9),
    ("库存5，10件起批", 5),
    ("面积(㎡)：120", 120),
    ("120①", 120),
    ("1&#xe602;3", None),
    ("¥1?99", None),
    ("增长率为负3.5%", -3.5),
    ("١٬٢٣٤", 1234),
]


@pytest.mark.parametrize(("markup", "number"), [*ACROSS_ELEMENTS, *MULTIPLIED, *OTHERS])
def test_a_clear_number_is_read_with_no_remark(markup, number):
    assert read_as("number", markup) == (number, [])


@pytest.mark.parametrize(
    ("markup", "locale", "number", "key"),
    [
        ("1.250", None, 1.25, "locale"),
        ("1,250", None, 1250, "locale"),
        ("$3.459", None, 3.459, "locale"),
        ("Rp 31.500", None, 31_500, "locale"),
        ("1.250", "fr", 1250, "locale"),
        ("1,299.50", "de", 1299.5, "locale"),
        ("5M views", None, 5_000_000, "locale"),
        ("Apt 3B", None, 3, "locale"),
        ("1.2w", None, 1.2, "locale"),
        ("12 tys.", None, 12, "locale"),
        ("100M宽带", None, 100, "regex"),
        ("60W", "zh", 60, "regex"),
        ("5w", "zh", 50_000, "regex"),
        ("12m cable", "en-GB", 12, "regex"),
        ("24<sup>95</sup>", None, 24.95, "remove"),
        ("<i>$</i><i>19</i><i>97</i>", None, 19.97, "remove"),
        ("<b>199</b><b>149</b>", None, 199, "remove"),
        ("<b>199</b> <b>149</b> kr", None, 199, "remove"),
        ("<b>1</b> <b>299</b> kr", None, 1299, "remove"),
        ("36. 24", None, 36.24, "remove"),
        ("¥59 200人付款", None, 59, "remove"),
        ("¥<b>199</b><i>30人付款</i>", None, 199, "remove"),
        ("iPhone 15 128GB", None, 15_128, "remove"),
        ("$3.49<sup>9</sup>", None, 3.499, "remove"),
        ("¥5999 百亿补贴", None, 5999, "regex"),
        ("¥39 万能胶", None, 39, "regex"),
        ("22.5w快充", "zh", 22.5, "regex"),
        ("4K高清", None, 4, "regex"),
        ("1/2 cup", None, 1, "regex"),
        ("($5.00)", None, -5, "replace"),
        ("1.234,56-", None, -1234.56, "replace"),
        ("$1??", None, 1, "replace"),
        ("??9", None, 9, "replace"),
    ],
)
def test_a_guess_is_noted_with_the_key_that_settles_it(markup, locale, number, key):
    value, [guess] = read_as("number", markup, locale=locale)
    assert value == number
    assert f"`{key}`" in guess


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("1.250", "de", 1250),
        ("1,250", "en", 1250),
        ("5M views", "en", 5_000_000),
        ("12 tys.", "pl", 12_000),
        ("2 billions", "fr", 2 * 10**12),
        ("12 m cable", "en-GB", 12),
    ],
)
def test_a_locale_settles_a_guess(text, locale, number):
    assert read_as("number", text, locale=locale) == (number, [])


def test_an_integer_is_read_in_the_one_way_that_makes_it_whole():
    assert read_as("int", "1.299 Bewertungen")[0] == 1299
