"""`pconv.record`, as a `with` block and as a decorator."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pconv
import pytest


def rest(seconds):
    time.sleep(seconds)


def names(profile):
    return {function.name for function in profile.functions}


def test_a_block_starts_at_its_own_frame_and_leaves_no_trace():
    def state():
        handlers = [signal.getsignal(number) for number in signal.valid_signals()]
        return dict(os.environ), sys.getswitchinterval(), os._exit, sys.setswitchinterval, handlers

    before = state()
    with pconv.record() as run:
        with pytest.raises(pconv.Error, match="until"):
            run.profile.summary()
        rest(0.3)
    assert state() == before
    first = run.profile.summary().own[0]
    assert (first.name, first.hot_line.line) == ("rest", rest.__code__.co_firstlineno + 1)
    assert not any("pytest_pyfunc_call" in name for name in names(run.profile))
    assert run.profile.with_event("cpu").event.name == "cpu"


def test_a_block_that_raises_or_is_empty_has_a_profile():
    with pytest.raises(KeyError), pconv.record() as run:
        rest(0.1)
        raise KeyError
    assert "rest" in names(run.profile)
    with pconv.record() as run:
        pass
    assert run.profile.total > 0


def test_blocks_nest():
    with pconv.record() as outer, pconv.record() as inner:
        rest(0.1)
    assert "rest" in names(inner.profile) & names(outer.profile)


def test_functions_and_coroutines_can_be_decorated():
    @pconv.record()
    def countdown(number):
        rest(0.05)
        return countdown(number - 1) if number else "done"

    @pconv.record
    async def fetch():
        await asyncio.sleep(0.2)
        return "fetched"

    assert (countdown(3), asyncio.run(fetch())) == ("done", "fetched")
    assert countdown.profile.total > 0.18e9
    assert fetch.profile.summary().own[0].name.endswith("fetch")


def test_idle_time_stays_idle_through_filters():
    with pconv.record() as run, ThreadPoolExecutor(1) as pool:
        pool.submit(rest, 0.3).result()
    assert run.profile.summary().idle > 0.2e9
    assert run.profile.mine().hide("*_bootstrap").top().functions[0].name == "rest"


def test_a_block_follows_the_processes_that_it_starts(tmp_path):
    (tmp_path / "child.py").write_text("import time\ndef in_child(): time.sleep(0.3)\nin_child()")
    with pconv.record() as run:
        subprocess.run([sys.executable, tmp_path / "child.py"], check=True)
    assert "in_child" in names(run.profile)
    assert run.profile.summary().idle > 0.2e9
