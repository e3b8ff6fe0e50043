"""The magics, in a notebook that nbclient runs, and what a browser makes of their output."""

import json
import os
import shutil
import subprocess

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

CELLS = [
    "import time\n\ndef wait(seconds):\n    time.sleep(seconds)",
    "%%pconv\n\nbraces = {'seconds': 0.1}\nwait(0.6)\ntime.sleep(0.2)",
    "slow = _\nprint([(f.name, f.hot_line.file, f.hot_line.line) for f in slow.summary().own], braces)",
    "import pconv\ndef inside(seconds):\n    profile = %pconv wait(seconds)\n    return profile\n"
    "pconv.diff(inside(0.1), slow)",
    "slow.explore()",
]


def test_a_notebook_shows_profiles_in_both_themes(examples, repository, tmp_path):
    sources = [*examples("ipython"), *CELLS]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    # Over files, the kernel needs no port.
    client = nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}})
    client.km = client.create_kernel_manager()
    client.km.transport = "ipc"
    client.km.ip = str(tmp_path / "k")
    client.execute(cleanup_kc=True)
    nbformat.write(notebook, tmp_path / "run.ipynb")

    _, profile, printed, comparison, explorer = (cell.outputs for cell in notebook.cells[-len(CELLS) :])
    assert printed[0].text == "[('wait', 'cells/cell_4.py', 4), ('<module>', 'cells/cell_5.py', 5)] {'seconds': 0.1}\n"
    assert "time.sleep(seconds)" in profile[0].data["text/plain"]
    shown = [outputs[0].data["text/html"] for outputs in (profile, comparison, explorer)]
    assert "<script" not in shown[0] + shown[1]

    has_browser = shutil.which("node") and shutil.which("chromium") and (repository / "node_modules").exists()
    if not has_browser and "PCONV_REQUIRE_TOOLS" not in os.environ:
        pytest.skip("Node, Chromium or the packages of `npm ci` are missing")
    look = ["node", repository / "tests/browser/notebook-outputs.js"]
    subprocess.run(look, input=json.dumps(shown), text=True, check=True)
