"""Makes up the example data: `python examples/make_data.py [FOLDER]`.

Every pattern that the guides find is planted here. Only `random()` is drawn, whose sequence for
a seed is the same in every version of Python.
"""

import csv
import sys
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from random import Random

import polars as pl

CUSTOMERS = 220
VISITS = 2400
PATIENTS = 800

SHELVES = {
    ("fresh", "bakery"): ["bread", "croissant"],
    ("fresh", "dairy"): ["milk", "butter", "cheese", "yogurt", "eggs", "parmesan", "oat milk"],
    ("fresh", "produce"): ["apples", "bananas", "lemons", "avocado", "strawberries"],
    ("fresh", "meat"): ["sausages", "bacon"],
    ("pantry", "dry goods"): ["pasta", "rice", "cereal", "tomato sauce", "jam", "honey", "soup"],
    ("pantry", "snacks"): ["chips", "salsa", "biscuits", "gingerbread", "ice cream"],
    ("drinks", "cold drinks"): ["cola", "lemonade"],
    ("drinks", "hot drinks"): ["coffee", "tea", "coffee pods", "cocoa"],
    ("home", "kitchen"): ["coffee machine", "descaler", "charcoal", "paper bags", "plastic bags"],
    ("home", "garden"): ["seeds", "flower pot", "fertilizer"],
    ("home", "reading"): ["newspaper"],
}
# How often each item is bought on its own account.
STAPLES = {
    "bread": 0.26, "milk": 0.18, "eggs": 0.13, "cheese": 0.1, "apples": 0.12, "bananas": 0.12,
    "pasta": 0.11, "rice": 0.06, "cereal": 0.08, "coffee": 0.12, "tea": 0.09, "yogurt": 0.08,
    "butter": 0.03, "biscuits": 0.03, "sausages": 0.03, "chips": 0.02,
}  # fmt: skip
# Who has the items on the left takes the one on the right, this often.
ADD_ONS = [
    (["bread"], "butter", 0.45),
    (["bread", "butter"], "milk", 0.65),
    (["bread", "butter"], "jam", 0.3),
    (["cereal"], "milk", 0.8),
    (["pasta"], "tomato sauce", 0.75),
    (["pasta", "tomato sauce"], "parmesan", 0.6),
    (["eggs"], "bacon", 0.35),
    (["charcoal"], "sausages", 0.8),
]
# From July on, what goes with coffee and with tea is different.
FIRST_HALF = [
    (["coffee"], "croissant", 0.7),
    (["tea"], "lemons", 0.65),
    (["yogurt"], "honey", 0.15),
]
SECOND_HALF = [(["coffee"], "biscuits", 0.7), (["tea"], "lemons", 0.1), (["yogurt"], "honey", 0.8)]
SEASONS = {
    "strawberries": ([5, 6, 7], 0.2),
    "ice cream": ([6, 7, 8], 0.25),
    "charcoal": ([6, 7, 8], 0.14),
    "soup": ([1, 2, 11, 12], 0.16),
    "cocoa": ([1, 2, 12], 0.16),
    "gingerbread": ([11, 12], 0.25),
}
# The share of baskets in January and in December. Below zero, the item is not on sale.
TRENDS = {
    "avocado": (0.02, 0.2),
    "newspaper": (0.2, 0.03),
    "oat milk": (-0.08, 0.18),
    "plastic bags": (0.16, -0.1),
    "paper bags": (0.05, 0.05),
}
# A customer who starts one of these buys the next item on the next visit, most of the time.
JOURNEYS = [["coffee machine", "coffee pods", "descaler"], ["seeds", "flower pot", "fertilizer"]]

random = Random(7).random


def pick(choices):
    return choices[int(random() * len(choices))]


def basket(month):
    chances = dict(STAPLES)
    chances |= {item: share for item, (months, share) in SEASONS.items() if month in months}
    chances |= {item: a + (b - a) * (month - 1) / 11 for item, (a, b) in TRENDS.items()}
    items = [item for item, chance in chances.items() if random() < chance]
    if random() < 0.2:  # Substitutes: the same snacks, with one drink or the other.
        items.append(pick(["cola", "lemonade"]))
        items += [item for item, chance in [("chips", 0.75), ("salsa", 0.5)] if random() < chance]
    for held, item, chance in ADD_ONS + (FIRST_HALF if month <= 6 else SECOND_HALF):
        if set(held) <= set(items) and random() < chance:
            items.append(item)
    return list(dict.fromkeys(items)) or [pick(list(STAPLES))]


def shop():
    yield ["invoice", "item", "quantity", "date", "customer"]
    next_items = {}
    for visit in range(VISITS):
        day = datetime(2024, 1, 1) + timedelta(days=visit * 366 // VISITS)
        customer = f"C{1 + int(random() * CUSTOMERS):03}"
        items = basket(day.month)
        if not next_items.get(customer) and random() < 0.1:
            next_items[customer] = list(pick(JOURNEYS))
        if next_items.get(customer) and random() < 0.8:
            items.append(next_items[customer].pop(0))
        for item in items:
            yield [10001 + visit, item, pick([1, 1, 1, 2, 2, 3]), day.date(), customer]
        if random() < 0.01:
            yield [f"R{10001 + visit}", items[0], -1, day.date(), customer]


def about(mean, spread):
    return mean + spread * 2 * (random() + random() + random() - 1.5)


def clinic():
    yield [
        "patient_id", "age", "sex", "smoker", "exercise", "chest_pain", "family_history",
        "bmi", "blood_pressure", "cholesterol", "diagnosis",
    ]  # fmt: skip
    for number in range(1, PATIENTS + 1):
        age, sex = round(about(54, 12)), pick(["female", "male"])
        smoker, history = pick(["yes", "no", "no"]), pick(["yes", "no", "no", "no"])
        exercise = pick(["rarely", "weekly", "daily"])
        pain = pick(["absent", "absent", "absent", "at rest", "on exertion"])
        bmi = round(about(29 if exercise == "rarely" else 25.5, 3.5), 1)
        pressure, cholesterol = round(about(100 + 0.6 * age, 13)), round(about(220, 38))
        subgroups = [
            (smoker == "yes" and age > 55, 0.88),
            (pain == "on exertion" and cholesterol > 220, 0.85),
            (exercise == "rarely" and bmi > 30, 0.75),
        ]
        risk = max([0.06, *(risk for holds, risk in subgroups if holds)])
        bmi, cholesterol, history = (
            "" if random() < 0.04 else value for value in (bmi, cholesterol, history)
        )
        diagnosis = "ill" if random() < risk else "healthy"
        yield [
            f"P{number:03}", age, sex, smoker, exercise, pain, history,
            bmi, pressure, cholesterol, diagnosis,
        ]  # fmt: skip


def taxonomy():
    yield ["item", "group", "department"]
    for (department, group), items in SHELVES.items():
        yield from ([item, group, department] for item in items)


def baskets():
    return (basket(month=3) for _ in range(1000))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    tables = {"shop": shop, "baskets": baskets, "clinic": clinic, "shop_taxonomy": taxonomy}
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows())
    with (folder / "baskets.csv").open(encoding="utf-8") as file:
        lists = pl.DataFrame({"items": list(csv.reader(file))})
    (folder / "baskets").mkdir(exist_ok=True)
    for number, (start, stop) in enumerate(pairwise([0, 600, 990, 1000])):
        lists[start:stop].write_parquet(folder / "baskets" / f"part-{number}.parquet")
