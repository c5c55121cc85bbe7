import pytest

from crawlerhub.learn.search.costs import is_utility, name_cost
from crawlerhub.learn.search.generated import is_generated, stem

GENERATED = """aFuqVthKK kQzQQm jBIZYo Qi5iSY css-1x2y3z sc-bdnylx jsx-2847561930 svelte-1k8hq2
    _1ij7gf7 Card_title__3xKp9 byline___2NGv_ Price__Amount-sc-1dv98o-0 x1lliihq e1a2b3c4d
    element-cda340f ember412 ng-tns-c12-3 makeStyles-root-14 3aa2b6ef-eb89-4cff-a8f7"""
CHOSEN = """productTitle articleBody jobRefCode qtyErrMsg txtPrice lblISBN AJAXLoginDiv userID
    myDiv navBarTop isOnSale RestaurantProfile_lblPhone product-card__title h1Title side1box
    price_color BVcontent i18n iPhoneCase btnAddToCart pdpSku rightColWrap Preisangabe addr2"""
UTILITIES = "mt-2 px-1.5 md:flex hover:bg-gray-100 w-1/2 w-[12px] col-md-4 max-w-lg rounded-lg mb3"


@pytest.mark.parametrize("name", GENERATED.split())
def test_a_generated_name_costs_more_than_a_plain_one(name):
    assert is_generated(name)
    assert name_cost(name, frozenset()) > 2


@pytest.mark.parametrize("name", CHOSEN.split())
def test_a_name_that_a_person_chose_is_cheap(name):
    assert name_cost(name, frozenset()) < 1


@pytest.mark.parametrize("name", UTILITIES.split())
def test_a_utility_class_is_told_from_a_name(name):
    assert is_utility(name)
    assert name_cost(name, frozenset()) > 1


def test_the_chosen_start_of_a_css_module_s_name_is_kept():
    names = ["Card_title__3xKp9", "Price__Amount-sc-1dv98o-0", "aFuqVthKK", "card__title"]
    assert [stem(name) for name in names] == ["Card_title__", "Price__Amount-sc-", None, None]
