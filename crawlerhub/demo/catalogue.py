"""What the practice shop sells. It is the same on every machine and day."""

from dataclasses import dataclass
from itertools import product

# Each category has a hue for its pictures, kinds of product, and materials.
RANGES = {
    "Kitchen": (18, ["Teapot", "Mug", "Bowl", "Jug"], ["Enamel", "Stoneware", "Copper", "Glass"]),
    "Garden": (135, ["Planter", "Trowel", "Lantern", "Sieve"], ["Zinc", "Brass", "Tin", "Steel"]),
    "Study": (215, ["Lamp", "Tray", "Bookend", "Ruler"], ["Oak", "Walnut", "Birch", "Bamboo"]),
}


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    category: str
    material: str
    price: float
    stock: int
    grams: int
    hue: int

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


@dataclass(frozen=True)
class Order:
    number: int
    date: str
    product: Product
    quantity: int


def _products() -> list[Product]:
    products: list[Product] = []
    for category, (hue, kinds, materials) in RANGES.items():
        for kind, material in product(kinds, materials):
            n = len(products) + 1
            products.append(
                Product(
                    sku=f"{category[0]}-{1000 + n}",
                    name=f"{material} {kind}",
                    category=category,
                    material=material,
                    price=6 + n * 17 % 53 + n % 4 / 4,
                    stock=n * 11 % 13,
                    grams=120 + n * 85 % 900,
                    hue=hue + n * 7 % 30,
                )
            )
    return products


PRODUCTS = _products()
OFFERS = PRODUCTS[::4]
ORDERS = [
    Order(501 + n, f"2025-{n + 1:02}-{3 * n + 2:02}", item, n % 3 + 1)
    for n, item in enumerate(PRODUCTS[::6])
]
