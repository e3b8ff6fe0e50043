"""The examples in docs/python.md run. Those for a notebook are in test_notebook.py."""


def test_the_program_runs(python, examples, tmp_path):
    result = python("\n".join(examples("python")))
    assert (result.returncode, result.stderr) == (0, "")
    assert "label" in (tmp_path / "work.svg").read_text(encoding="utf-8")


def test_the_pytest_command_runs(pytester, examples):
    pytester.makepyfile("def test_it(): pass")
    (command,) = examples("shell")
    pytester.runpytest_subprocess(*command.split()[1:]).assert_outcomes(passed=1)
    assert sorted(path.name for path in (pytester.path / "profile").iterdir()) == ["profile.json.gz", "report.html"]
