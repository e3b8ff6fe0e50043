"""`pytest --pconv=DIR`."""

import pconv
import pytest

SUITE = """\
import os, threading, time
import pytest

def pause(seconds):
    time.sleep(seconds)

@pytest.fixture(scope="session")
def database():
    yield
    time.sleep(0.5)

@pytest.fixture
def user():
    pause(0.2)

@pytest.mark.parametrize("name", ["a[*]"])
def test_slow(name):
    pause(1)

def test_threads(database, user):
    threads = [threading.Thread(target=pause, args=[0.3]) for _ in range(8)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]

@pytest.mark.parametrize("number", range(20))
def test_quick(number):
    pass

def test_fails():
    os.chdir("..")
    assert False
"""


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_the_slowest_tests_and_fixtures_are_shown_with_their_lines(pytester, flags):
    pytester.makepyfile(test_shop=SUITE)
    result = pytester.runpytest_subprocess("--pconv=out/profile", "-W", "error", *flags)
    result.assert_outcomes(passed=22, failed=1)
    result.stdout.fnmatch_lines(["*s  test_shop.py::test_slow[[]a*", "*s  in pause, test_shop.py:5"], consecutive=True)
    result.stdout.fnmatch_lines(["*s  database", "*s  in database, test_shop.py:10"], consecutive=True)
    assert "<script" in (pytester.path / "out/profile/report.html").read_text(encoding="utf-8")

    profile = pconv.load(pytester.path / "out/profile/profile.json.gz")
    tests = {f.name: f.self for f in profile.group_by("label:test").functions}
    assert sum("test_quick" in name for name in tests) == 20
    assert profile.label("test", "*test_slow*").total > 0.9e9
    assert profile.label("test", "*test_threads").total > 0.45e9
    assert profile.label("fixture", "user").label("test", "*test_threads").total > 0.15e9
    # The shared fixture is in no test.
    assert profile.label("test", "").label("fixture", "database").total > 0.45e9


def test_without_the_option_nothing_is_loaded_or_written(pytester):
    pytester.makepyfile("import sys\ndef test_it(): assert 'pconv._sampler' not in sys.modules")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= pconv =*")


def test_a_folder_that_cannot_be_made_stops_the_run_at_once(pytester):
    pytester.makefile(".txt", taken="")
    result = pytester.runpytest_subprocess("--pconv=taken.txt")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--pconv needs a folder*"])


GATED_SUITE = """\
import time

def pause():
    time.sleep({seconds})

def test_steady():
    time.sleep(0.3)

def test_export():
    pause()
{more}"""


def test_a_gate_blames_the_test_that_got_slower_and_not_the_one_that_was_added(pytester):
    def record(name, seconds, more=""):
        pytester.makepyfile(test_shop=GATED_SUITE.format(seconds=seconds, more=more))
        assert pytester.runpytest_subprocess(f"--pconv={name}").ret == 0
        return pytester.path / name

    base, new = record("base", 0.3), record("new", 1.25, "def test_added():\n    time.sleep(0.1)\n")
    with pytest.warns(pconv.ProfileWarning, match="one run a side"):
        change = pconv.diff(base, new, fail_over=50)
    assert (change.verdict, change.tests.shared, change.tests.added) == ("failed", 2, ["test_shop.py::test_added"])
    assert change.tests.slower[0].name == "test_shop.py::test_export"
    assert change.causes[0].source.name == "pause"


def test_a_slower_import_fails_a_change_that_adds_a_test_and_what_only_that_test_imports_does_not(pytester):
    suite = "import time, shop\ndef test_steady():\n    time.sleep(0.5)\n"
    more = "import reports\ndef test_added():\n    pass\n"
    slow = "import time\ntime.sleep(1.5)\n"

    def record(name, shop, tests):
        pytester.makepyfile(**{f"{name}/shop": shop, f"{name}/reports": slow, f"{name}/test_shop": tests})
        assert pytester.runpytest_subprocess(f"--pconv={name}/profile", f"--rootdir={name}", name).ret == 0
        return pytester.path / name / "profile"

    base = record("base", "RATE = 1", suite)
    with pytest.warns(pconv.ProfileWarning, match="one run a side"):
        added = pconv.diff(base, record("added", "RATE = 1", suite + more), fail_over=100, min_change=50)
        slower = pconv.diff(base, record("slower", slow, suite + more), fail_over=100, min_change=50)
    assert (added.verdict, slower.verdict) == ("passed", "failed")
    assert slower.causes[0].source.file.endswith("/shop.py")
