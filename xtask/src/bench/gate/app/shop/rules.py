"""The shop's arithmetic."""

import re
from fractions import Fraction
from functools import cache

CODES = [re.compile(rf"^(?:EU|US)-{n}-[A-Z]{{2,4}}(\d+)$") for n in range(10)]
BLOCKED = list(range(-3000, 0))


@cache
def tax_rate() -> Fraction:
    return sum((Fraction(f"{step}/5000") for step in range(20)), Fraction(0))


def checksum(number: int) -> int:
    state = number
    for step in range(1500):
        state = (state * 31 + step) % 1_000_003
    for step in range(1500):
        state = (state * 17 + step) % 999_983
    return state


def is_blocked(number: int) -> bool:
    for blocked in BLOCKED:
        if blocked == number:
            return True
    return False
