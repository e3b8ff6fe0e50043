"""The program of the gate trial: ordinary mixed work, with marked places to plant more."""

import difflib
import json
import random
import re
import textwrap
from collections import Counter
from fractions import Fraction
from typing import TypedDict


class Order(TypedDict):
    id: int
    cents: int
    note: str


class Ledger:
    def __init__(self) -> None:
        self.balance = Fraction(0)

    def book(self, cents: int) -> None:
        self.balance += Fraction(cents, 100)


class Index:
    def __init__(self, words: list[str]) -> None:
        self.counts = Counter(words)


def make_orders(dice: random.Random) -> list[Order]:
    words = ["".join(dice.choices("abcdefgh", k=5)) for _ in range(300)]
    return [
        {"id": n, "cents": dice.randrange(9999), "note": " ".join(dice.sample(words, 8))}
        for n in range(1200)
    ]


def tokenize(text: str) -> list[str]:
    # plant: tokenize
    words, word = [], ""
    for letter in text:
        if letter == " ":
            words += [word]
            word = ""
        else:
            word += letter
    return words


def simulate(steps: int) -> int:
    # plant: simulate
    state = 1
    for step in range(steps):
        state = (state * 31 + step) % 1_000_003
    return state


def rank(orders: list[Order]) -> None:
    orders.sort(key=lambda order: order["note"])
    # plant: <lambda>
    orders.sort(key=lambda order: order["cents"])


# define: audit


def main() -> None:
    orders = make_orders(random.Random(1))
    # plant: audit
    ledger = Ledger()
    for order in orders:
        ledger.book(order["cents"])
    notes = " ".join(order["note"] for order in orders)
    Index(tokenize(notes))
    json.loads(re.sub(r'"(\w+)":', lambda key: key.group(0).upper(), json.dumps(orders, indent=1)))
    lines = textwrap.wrap(notes[:20_000])
    list(difflib.unified_diff(lines, lines[::2]))
    rank(orders)
    simulate(300_000)


main()
