"""Writes half a year of a made-up shop, as orders.csv and products.csv: `shop.py FOLDER`."""

import csv
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

# Each department: the month in which it sells best, its ranges, and the products of every range.
DEPARTMENTS = {
    "Coffee": (1, "Sidamo, Huila, Sumatra, Antigua", "beans, espresso, decaf, cold brew, capsules"),
    "Tea": (
        2,
        "Sencha, Assam, Rooibos, Jasmine",
        "loose leaf, tea bags, caddy, gift box, iced tea",
    ),
    "Baking": (3, "Rye, Spelt, Sourdough, Almond", "flour, bread mix, crackers, biscuits, muesli"),
    "Table": (4, "Slate, Ochre, Indigo, Sage", "mug, bowl, plate, teapot, jug, napkins"),
    "Garden": (5, "Basil, Tomato, Chilli, Thyme", "seeds, seedling, grow kit, feed, planter"),
    "Picnic": (6, "Striped, Tartan, Wicker, Canvas", "blanket, hamper, flask, cooler, cushion"),
    "Bath": (3, "Cedar, Lavender, Citrus, Sea salt", "soap, shampoo, candle, hand cream, scrub"),
}
PRODUCTS = [
    (f"{department[:3].upper()}-{10 * row + column + 10}", f"{line} {kind}", department, line)
    for department, (_, lines, kinds) in DEPARTMENTS.items()
    for row, line in enumerate(lines.split(", "))
    for column, kind in enumerate(kinds.split(", "))
]
OPENED, DAYS, CUSTOMERS = datetime(2026, 1, 1), 180, 900


def order_lines(random: Random) -> Iterator[tuple[object, ...]]:
    """A customer keeps to a few ranges, and an order mostly to one. One in ten is a guest's."""
    ranges = sorted({product[2:] for product in PRODUCTS})
    tastes = [random.sample(ranges, 3) for _ in range(CUSTOMERS)]
    appeal = {product: random.lognormvariate(0, 0.6) for product in PRODUCTS}
    days = sorted(random.triangular(0, DAYS, DAYS) for _ in range(5 * CUSTOMERS))
    for order, day in enumerate(days, 1001):
        time, customer = OPENED + timedelta(day), int(random.triangular(0, CUSTOMERS, 0))
        department, line = random.choice(tastes[customer])
        weights = [
            appeal[product]
            * (60 if product[3] == line else 5 if product[2] == department else 0.4)
            / (1 + abs(DEPARTMENTS[product[2]][0] - time.month))
            for product in PRODUCTS
        ]
        who = "" if random.random() < 0.1 else f"C{customer + 100}"
        for sku, *_ in dict.fromkeys(random.choices(PRODUCTS, weights, k=random.randint(1, 4))):
            yield order, who, sku, random.choice((1, 1, 1, 2, 3)), f"{time:%Y-%m-%d %H:%M}"


def main(folder: Path) -> None:
    files: dict[str, list[tuple[object, ...]]] = {
        "products.csv": [("SKU", "Title", "Category"), *(product[:3] for product in PRODUCTS)],
        "orders.csv": [("Order", "Customer", "SKU", "Quantity", "Date"), *order_lines(Random(1))],
    }
    folder.mkdir(exist_ok=True)
    for name, rows in files.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
