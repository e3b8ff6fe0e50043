"""`pconv run`, with the wheel's binary. Unlike those in tests/run, these tests are meant for Windows too."""

import json
import shutil
import subprocess
import sys

import pconv
import pytest


@pytest.fixture
def run(repository, tmp_path):
    for name in ("shop.py", "shop.cjs"):
        shutil.copy(repository / "fixtures/run" / name, tmp_path)

    def run(*arguments):
        command = [sys.executable, "-m", "pconv", "run", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300)

    return run


def first_own_function(folder):
    # On a busy machine, the imports of a script can take longer than its work.
    return next(own for own in pconv.load(folder / "pconv-run.json.gz").summary().own if own.name != "<module>")


@pytest.mark.parametrize("way", ["threads", "processes"])
def test_python_is_recorded_down_to_the_line(run, tmp_path, way):
    result = run("--", sys.executable, "shop.py", way)
    assert result.returncode == 0 and "7000" in result.stdout, result.stderr
    first = first_own_function(tmp_path)
    source = (tmp_path / "shop.py").read_text().splitlines()
    assert first.name == "unique"
    assert source[first.hot_line.line - 1].endswith("CULPRIT of unique")


@pytest.mark.skipif(shutil.which("node") is None, reason="needs Node")
def test_node_is_recorded(run, tmp_path):
    result = run("--", "node", "shop.cjs", "plain")
    assert result.returncode == 0, result.stderr
    assert first_own_function(tmp_path).name == "unique"


def test_the_exit_status_is_the_programs(run):
    assert run("--", sys.executable, "-c", "import time; time.sleep(0.1); raise SystemExit(7)").returncode == 7


def test_a_gate_fails_on_more_calls(run, tmp_path):
    (tmp_path / "work.py").write_text("import sys\ndef step(): pass\nfor _ in range(int(sys.argv[1])): step()\n")
    flags = "--with cprofile --event calls --runs 1 --fail-over 10 -t json".split()
    base = f'"{sys.executable}" work.py 10000'
    result = run(*flags, "--base-command", base, "--", sys.executable, "work.py", "20000")
    assert result.returncode == 3, result.stderr
    step = next(function for function in json.loads(result.stdout)["functions"] if function["name"] == "step")
    assert (step["base"]["calls"], step["new"]["calls"]) == (10000, 20000)
