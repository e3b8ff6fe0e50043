"""The `sitecustomize` of `pconv run --with cprofile`.

Unlike `python -m cProfile`, it works through wrappers, and leaves the program its exit status.
"""

import atexit
import cProfile
import os
import sys
import time


def _save(profiler: cProfile.Profile, folder: str) -> None:
    profiler.disable()
    try:
        profiler.dump_stats(os.path.join(folder, f"{os.getpid()}-{time.time_ns()}.pstats"))
    except OSError:
        pass  # This process has outlived pconv.


def _start(folder: str) -> None:
    profiler = cProfile.Profile()
    atexit.register(_save, profiler, folder)
    if hasattr(os, "register_at_fork"):
        # A forked child would count its parent's work a second time.
        os.register_at_fork(after_in_child=profiler.clear)
    profiler.enable()


# The user's own sitecustomize takes this one's place. If there is none, `site` expects the ImportError.
del sys.modules["sitecustomize"]
sys.path.remove(os.path.dirname(__file__))
try:
    __import__("sitecustomize")
finally:
    _start(os.environ["PCONV_PYTHON_OUTPUT"])
