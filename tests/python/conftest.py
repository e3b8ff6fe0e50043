"""Tests of the Python package. `cargo xtask install-check wheel` runs them on the installed wheel."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

# Work is measured in CPU time, so that a busy machine cannot shrink it.
SPIN = """
import time

def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(2000))
"""


@pytest.fixture
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def python(tmp_path):
    """Runs source text as `app.py`, beside a module `work` that has `spin(seconds)`."""
    (tmp_path / "work.py").write_text(SPIN)

    def run(source, *arguments, env=None):
        (tmp_path / "app.py").write_text(textwrap.dedent(source))
        return subprocess.run(
            [sys.executable, "app.py", *arguments],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture
def examples(repository):
    """The blocks of the guide that are in a language."""
    guide = (repository / "docs/python.md").read_text(encoding="utf-8")
    return lambda language: [rest.partition("```")[0] for rest in guide.split(f"```{language}\n")[1:]]
