"""Writes a pstats file with ten times the functions: ten copies, each in folders of its own.

Usage: tenfold_pstats.py INPUT OUTPUT
"""

import marshal
import sys
from pathlib import Path


def main(source: str, destination: str) -> None:
    stats = marshal.loads(Path(source).read_bytes())
    copies = {}
    for copy in range(10):
        # Equal keys and paths are one object, so that marshal shares them as it does for cProfile.
        keys = {key: (sys.intern(f"/{copy}/{key[0]}"), *key[1:]) for key in stats}
        for key, (*figures, callers) in stats.items():
            copies[keys[key]] = (*figures, {keys[caller]: call for caller, call in callers.items()})
    Path(destination).write_bytes(marshal.dumps(copies))


if __name__ == "__main__":
    main(*sys.argv[1:])
