"""Measures the Python package. Each line of output is a row: what, measured, target, and whether it is met.

Usage: measure.py PCONV APP_PSTATS [PART]...

The paths are absolute. The part `ten-minutes` is run only when it is named.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from math import inf
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parents[3] / "crates/pconv/python/pconv"
PCONV, APP_PSTATS = sys.argv[1:3]
TRIES = 3
ROUNDS = "150"
REAL_SUITE = ["networkx.algorithms.flow", "networkx.algorithms.connectivity"]


def row(what: str, measured: str, target: str = "", is_met: bool = True) -> None:
    print(json.dumps([what, measured, target, is_met]), flush=True)


def timed(command: list[str], variables: dict[str, str] | None = None) -> tuple[str, float]:
    """The standard output of a command, and its seconds."""
    start = time.perf_counter()
    environment = {**os.environ, **(variables or {})}
    output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout
    return output, time.perf_counter() - start


def with_sampler(folder: str) -> dict[str, str]:
    """The variables by which `pconv run` puts the sampler in."""
    return {"PYTHONPATH": os.path.abspath("sampler"), "PCONV_PYTHON_OUTPUT": os.path.abspath(folder)}


def with_package() -> dict[str, str]:
    return {"PYTHONPATH": os.path.abspath("site")}


def percentages(costs: dict[str, float]) -> dict[str, float]:
    return {name: 100 * cost / (sum(costs.values()) or 1) for name, cost in costs.items()}


def record_parts(recorder: str, thread: str) -> tuple[dict[str, float], float]:
    """The shares of the six parts as a recorder finds them, or as the program does, and the run's seconds."""
    folder = tempfile.mkdtemp(dir=".")
    file = f"{folder}/profile"
    commands = {
        "cProfile": [sys.executable, "-m", "cProfile", "-o", file],
        "pyinstrument": [sys.executable, "-m", "pyinstrument", "--renderer=json", "--show-all", "-o", file],
        "py-spy": ["py-spy", "record", "--format=raw", "--idle", "--rate=250", "-o", file, "--", sys.executable],
    }
    command = [*commands.get(recorder, [sys.executable]), str(HERE / "six_parts.py"), thread, ROUNDS]
    output, seconds = timed(command, with_sampler(folder) if recorder == "pconv" else None)
    parts = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    if recorder == "plain":
        return percentages(parts), seconds
    files = [str(path) for path in Path(folder).iterdir() if path.is_file()]
    functions = json.loads(timed([PCONV, "--to=json", *files])[0])["functions"]
    totals = {part: sum(function["total"] for function in functions if function["name"] == part) for part in parts}
    return percentages(totals), seconds


def shares() -> None:
    for thread, limit in [("main", 5), ("worker", 10)]:
        recorders = ["pconv", "cProfile", "pyinstrument", "py-spy"]
        errors: dict[str, list[float]] = {recorder: [] for recorder in recorders}
        ratios: dict[str, list[float]] = {recorder: [] for recorder in recorders}
        for _ in range(TRIES):
            truth, plain_seconds = record_parts("plain", thread)
            for recorder in recorders:
                found, seconds = record_parts(recorder, thread)
                worst = max(abs(found[part] - truth[part]) for part in truth)
                errors[recorder].append(worst if any(found.values()) else inf)
                ratios[recorder].append(seconds / plain_seconds)
        for recorder in recorders:
            error, ratio = median(errors[recorder]), median(ratios[recorder])
            what = f"Six kinds of work in the {thread} thread, by {recorder}: worst share, and time"
            measured = "does not see the thread" if error == inf else f"{error:.1f} points off, {ratio:.2f}x"
            if recorder == "pconv":
                row(what, measured, f"{limit} points, 1.10x", error <= limit and ratio < 1.1)
            else:
                row(what, measured)


def memory(seconds: int = 40) -> None:
    program = [sys.executable, str(HERE / "long_run.py")]
    plain = float(timed([*program, "2"])[0].split()[-1])
    output, _ = timed([*program, str(seconds)], with_sampler(tempfile.mkdtemp(dir=".")))
    added = [float(megabytes) - plain for megabytes in output.split()]
    what = f"Memory that recording adds, after each quarter of {seconds} s of ever new code and threads"
    row(what, ", ".join(f"{megabytes:.0f}" for megabytes in added) + " MB", "100 MB", added[-1] < 100)


def imports() -> None:
    for what, before, module, limit in [
        ("`import pconv`", "", "pconv", 20),
        ("The pytest plugin, in a run that does not use it", "import pytest", "pconv._pytest_plugin", 10),
    ]:
        source = f"{before}\nfrom time import perf_counter as now\nstart = now()\nimport {module}\nprint(now() - start)"
        milliseconds = 1000 * median(float(timed([sys.executable, "-c", source], with_package())[0]) for _ in range(9))
        row(what, f"{milliseconds:.1f} ms", f"{limit} ms", milliseconds < limit)


def load() -> None:
    if not os.path.exists(APP_PSTATS):
        row("`pconv.load`", "app.pstats is missing; the suite `convert` records it", "1x", False)
        return
    sources = [
        f"import pconv\nfor f in pconv.load({APP_PSTATS!r}).functions: print(f.calls, f.self, f.total, f.file, f.name)",
        f"import pstats\npstats.Stats({APP_PSTATS!r}).print_stats()",
    ]
    turns = [[timed([sys.executable, "-c", source], with_package())[1] for source in sources] for _ in range(9)]
    ours, theirs = (1000 * median(seconds) for seconds in zip(*turns))
    measured = f"{ours:.0f} ms against {theirs:.0f} ms, {theirs / ours:.1f}x"
    row("Loading app.pstats and listing its functions, beside `pstats`", measured, "1x", ours <= theirs)


def plugin() -> None:
    pytest = [sys.executable, "-m", "pytest", "-q", "-rA", "--durations=5", "--pyargs", *REAL_SUITE]
    profiled = [*pytest, "-p", "pconv._pytest_plugin", "--pconv=profile"]
    ratios = []
    for _ in range(TRIES):
        plain_output, plain_seconds = timed(pytest)
        output, seconds = timed(profiled, with_package())
        ratios.append(seconds / plain_seconds)
    plain_outcomes, outcomes = (re.findall(r"^(?:PASSED|FAILED|ERROR) .*", it, re.M) for it in (plain_output, output))
    what = f"The plugin on {len(outcomes):,} of networkx's tests"
    is_same = bool(outcomes) and outcomes == plain_outcomes
    row(f"{what}: outcomes", "the same" if is_same else "changed", "the same", is_same)
    row(f"{what}: time", f"{median(ratios):.2f}x of {plain_seconds:.1f} s", "1.10x", median(ratios) < 1.1)
    by_durations = re.findall(r"^[\d.]+s \w+ +(.*::.*)", output, re.M)
    by_pconv = re.findall(r"^ +[\d.]+s  (\S*::.*)", output, re.M)
    shared = len(set(by_pconv) & set(by_durations))
    row(f"{what}: the five slowest that are those of `--durations`", str(shared), "5", shared == 5)


def main() -> None:
    parts = {"shares": shares, "memory": memory, "imports": imports, "load": load, "plugin": plugin}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.mkdir("sampler")
        shutil.copy(PACKAGE / "_sampler.py", "sampler/sitecustomize.py")
        # This is how `pip install --target site` lays the wheel out.
        shutil.copytree(PACKAGE, "site/pconv")
        os.mkdir("site/bin")
        os.symlink(PCONV, "site/bin/pconv")
        for name in sys.argv[3:] or parts:
            if name == "ten-minutes":
                memory(600)
            else:
                parts[name]()


main()
