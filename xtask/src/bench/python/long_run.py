"""Keeps making new code, threads and stacks, mostly asleep. It prints its peak memory in MB, four times.

Usage: long_run.py SECONDS
"""

import random
import resource
import sys
import threading
import time


def descend(depth: int) -> None:
    if depth == 0:
        exec(compile("time.sleep(0.004)", f"<made {random.random()}>", "exec"))
    elif random.random() < 0.5:
        descend(depth - 1)
    else:
        descend(depth - 1)


for _ in range(4):
    end = time.monotonic() + float(sys.argv[1]) / 4
    while time.monotonic() < end:
        thread = threading.Thread(target=descend, args=[30])
        thread.start()
        thread.join()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
