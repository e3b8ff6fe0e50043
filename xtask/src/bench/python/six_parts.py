"""Six kinds of work in quick turns. It prints the seconds that each took, as JSON.

Usage: six_parts.py main|worker ROUNDS
"""

import hashlib
import json
import os
import random
import sys
import threading
import time

NUMBERS = random.Random(0).sample(range(1_000_000), 40_000)
BLOCK = bytes(3_000_000)


def loop() -> None:
    total = 0
    for number in range(100_000):
        total += number * number


def add_one(number: int) -> int:
    return number + 1


def small_calls() -> None:
    total = 0
    for _ in range(40_000):
        total = add_one(add_one(total))


def system_calls() -> None:
    for _ in range(3_000):
        os.stat(".")


def c_with_gil() -> None:
    sorted(NUMBERS)


def c_without_gil() -> None:
    hashlib.sha512(BLOCK).digest()


def sleeps() -> None:
    time.sleep(0.005)


def work(rounds: int) -> None:
    parts = [loop, small_calls, system_calls, c_with_gil, c_without_gil, sleeps]
    seconds = {part.__name__: 0.0 for part in parts}
    for _ in range(rounds):
        for part in parts:
            start = time.perf_counter()
            part()
            seconds[part.__name__] += time.perf_counter() - start
    print(json.dumps(seconds))


if sys.argv[1] == "worker":
    worker = threading.Thread(target=work, args=[int(sys.argv[2])])
    worker.start()
    worker.join()
else:
    work(int(sys.argv[2]))
