"""Loading, reports, filters and comparisons."""

import cProfile
import json
import marshal
import pickle
import pstats
import subprocess
import sys
from pathlib import Path

import pconv
import pytest

STACKS = "main;parse;scan 30\nmain;draw;scan 10\nmain;draw 20\n"


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks é.folded"
    path.write_text(STACKS)
    return path


def self_costs(profile):
    return {function.name: function.self for function in profile.functions if function.self}


def test_a_file_has_the_figures_that_pstats_gives(repository):
    path = repository / "fixtures/pstats/shop-py3.11.pstats"
    functions = {(f.file, f.line, f.name): f for f in pconv.load(path).functions}
    expected = {key: row for key, row in marshal.loads(path.read_bytes()).items() if key[0].endswith("shop.py")}
    assert len(expected) > 5
    for key, (_, calls, own_time, _, _) in expected.items():
        assert (functions[key].calls, functions[key].self) == (calls, pytest.approx(own_time, abs=1e-8))


@pytest.mark.parametrize("wrap", [lambda profiler: profiler, pstats.Stats])
def test_a_profiler_and_its_stats_can_be_loaded(wrap):
    def tick():
        pass

    with cProfile.Profile() as profiler:
        for _ in range(7):
            tick()
    assert [f.calls for f in pconv.load(wrap(profiler)).functions if f.name.endswith("tick")] == [7]


def test_each_filter_narrows_the_last_and_leaves_it_as_it_was(stacks):
    profile = pconv.load(stacks)
    stacks.unlink()
    assert profile.focus("draw").focus("scan").total == 10
    assert profile.focus("draw", "scan").total == 60
    assert self_costs(profile.hide("scan")) == {"parse": 30, "draw": 30}
    assert self_costs(profile.ignore("parse")) == {"scan": 10, "draw": 20}
    assert self_costs(pickle.loads(pickle.dumps(profile))) == {"scan": 40, "draw": 20}


def test_reports_have_fields_and_text(stacks):
    profile = pconv.load(stacks, stacks)
    summary = profile.summary()
    assert (summary.total, summary.hottest[0].name, summary.hottest[0].self) == (120, "scan", 80)
    assert str(summary).startswith(stacks.name) and "66.7%" in str(summary)
    assert "pconv tree" not in str(summary)
    assert {node.name: node.total for node in profile.tree(callers="scan").nodes}["parse"] == 60
    assert [function.name for function in profile.top(restrict=1).functions] == ["scan"]


def test_saving_follows_the_ending(stacks, tmp_path):
    profile = pconv.load(stacks).focus("draw")
    profile.save(tmp_path / "a.svg")
    profile.save(tmp_path / "a.json.gz")
    assert "<svg" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert pconv.load(tmp_path / "a.json.gz").total == 30


def test_a_comparison_gives_its_verdict_and_causes(stacks, tmp_path):
    (tmp_path / "slow").write_text("main;parse;scan 3000\nmain;draw 9000\n")
    (tmp_path / "quick").write_text("main;parse;scan 3000\nmain;draw 2000\n")
    quick, slow = pconv.load(tmp_path / "quick"), tmp_path / "slow"
    change = pconv.diff([quick] * 5, [slow] * 5, fail_over=10)
    assert (change.verdict, change.causes[0].name, change.causes[0].change) == ("failed", "draw", 7000)
    assert (change.runs.base, change.runs.new) == (5, 5)
    with pytest.warns(pconv.ProfileWarning, match="one run a side"):
        assert pconv.diff(slow, quick, fail_over=10).verdict == "passed"
    assert pconv.diff(quick, slow).verdict is None
    with pytest.raises(pconv.Error, match="same mine"):
        pconv.diff(quick, quick.mine())


def test_failures_are_errors_that_name_their_cause(stacks, tmp_path):
    with pytest.raises(pconv.Error, match="-missing"):
        pconv.load("-missing")
    with pytest.raises(pconv.Error, match="cannot load a dict"):
        pconv.load({})
    with pytest.raises(pconv.Error, match="nowhere"):
        pconv.load(stacks).focus("nowhere")
    with pytest.raises(pconv.Error, match="--no-such-flag"):
        pconv.load(stacks).tree(no_such_flag=1)


def test_warnings_are_pythons_and_point_at_the_caller(stacks):
    stacks.write_text(STACKS * 5 + "main;cut off")
    with pytest.warns(pconv.ProfileWarning) as caught:
        assert pconv.load(stacks, lenient=True).total == 300
    assert caught[0].filename == __file__


def test_names_stay_text_in_a_notebook(tmp_path):
    (tmp_path / "in").write_text("main;<script>alert(1)</script> 5\n")
    profile = pconv.load(tmp_path / "in")
    for shown in [profile, profile.tree(), pconv.diff(profile, profile), profile.explore()]:
        assert "<script" not in shown._repr_html_()
    assert "&lt;script&gt;" in profile._repr_html_()


def test_the_module_is_the_command_whatever_the_path(stacks):
    command = [sys.executable, "-m", "pconv", "-t", "json"]
    assert json.loads(subprocess.check_output([*command, stacks], env={"PATH": ""}))["total"] == 60
    assert subprocess.run([*command, "--no-such-flag"], capture_output=True).returncode == 2


def test_importing_loads_nothing_else(python):
    source = "import sys; before = set(sys.modules); import pconv; print(set(sys.modules) - before)"
    assert python(source).stdout == "{'pconv'}\n"
    assert Path(pconv.__file__).with_name("py.typed").exists()
