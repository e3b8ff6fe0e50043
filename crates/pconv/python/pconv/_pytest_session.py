"""`pytest --pconv=DIR`: records the session, with the running test and fixture as labels."""

from __future__ import annotations

import glob
import os
import shutil
import tempfile
import warnings
from collections.abc import Generator
from typing import Any

import pytest

from . import Error, _sampler
from ._profile import Profile
from ._record import read_recording

__pconv_hidden__ = True

_ROWS = 5
# A test or fixture that took fewer nanoseconds has too few samples to say anything of.
_LEAST_TOTAL = 10_000_000


class ProfiledSession:
    """Under xdist, each worker records into a folder of the controller's, which then reports."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker_input: dict[str, str] | None = getattr(config, "workerinput", None)
        self._output = config.invocation_params.dir / config.getoption("pconv")
        self._folder = ""
        self._recorder: _sampler.Recorder | None = None
        self._test: str | None = None
        # The fixtures that are being set up or torn down, outermost first.
        self._fixtures: list[Any] = []
        self._report: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self._worker_input is not None:
            self._folder = self._worker_input.get("pconv_folder", "")
        else:
            try:
                self._output.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise pytest.UsageError(f"--pconv needs a folder: {error}") from error
            self._folder = tempfile.mkdtemp(prefix="pconv-")
        is_controller = self._config.pluginmanager.has_plugin("dsession")
        # A worker on another machine does not have the folder.
        if not is_controller and os.path.isdir(self._folder):
            # Children are not followed, since a test might notice the variables that it takes.
            self._recorder = _sampler.Recorder(self._folder, is_block=True, follows_forks=False)
            self._recorder.start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["pconv_folder"] = self._folder

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        self._test = item.nodeid
        self._set_labels()
        yield
        self._test = None
        self._set_labels()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, None]:
        self._enter_fixture(fixturedef)
        yield
        self._leave_fixture(fixturedef)
        # Finalizers run in reverse, so this one comes just before the fixture's own.
        fixturedef.addfinalizer(lambda: self._enter_fixture(fixturedef))

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self._leave_fixture(fixturedef)

    def _enter_fixture(self, fixture: Any) -> None:
        self._fixtures.append(fixture)
        self._set_labels()

    def _leave_fixture(self, fixture: Any) -> None:
        self._fixtures = [other for other in self._fixtures if other is not fixture]
        self._set_labels()

    def _set_labels(self) -> None:
        labels = []
        # A fixture that tests share is not charged to whichever of them happens to come first.
        if self._test is not None and all(fixture.scope == "function" for fixture in self._fixtures):
            labels.append(("test", self._test))
        if self._fixtures:
            labels.append(("fixture", self._fixtures[-1].argname))
        if self._recorder is not None:
            self._recorder.set_test(tuple(labels))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if self._recorder is not None:
            self._recorder.stop()
        if self._worker_input is not None:
            return
        # Nothing that goes wrong here may change the outcome of the run.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                self._write_report()
            except (Error, OSError) as error:
                self._report.append(f"error: {error}")
        self._report.extend(dict.fromkeys(f"warning: {warning.message}" for warning in caught))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._report:
            terminalreporter.write_sep("=", "pconv")
            for line in self._report:
                terminalreporter.write_line(line)

    def pytest_unconfigure(self) -> None:
        if self._recorder is not None:
            self._recorder.stop()
        if self._worker_input is None and self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _write_report(self) -> None:
        profile = Profile(read_recording(self._folder), "pytest")
        archive, page = self._output / "profile.json.gz", self._output / "report.html"
        profile.save(archive, output=[archive, page])
        labels = profile.summary().labels
        for key in ("test", "fixture"):
            slowest = [label for label in labels if label.key == key and label.value and label.total >= _LEAST_TOTAL]
            if slowest:
                self._report.append(f"Slowest {key}s, with the own code that costs most in each")
                for label in slowest[:_ROWS]:
                    self._add_rows(profile, label)
                self._report.append("")
        self._report.append(f"Wrote {self._shown(str(archive))} and {self._shown(str(page))}")

    def _add_rows(self, profile: Profile, label: Any) -> None:
        self._report.append(f"{_seconds(label.total)}  {label.value}")
        for function in profile.summary(label=f"{label.key}={glob.escape(label.value)}").own[:1]:
            place = function.hot_line or function
            where = f"{self._shown(place.file or '')}:{place.line}"
            self._report.append(f"    {_seconds(function.charged)}  in {function.name}, {where}")

    def _shown(self, path: str) -> str:
        return path.removeprefix(f"{self._config.invocation_params.dir}{os.sep}")


def _seconds(nanoseconds: float) -> str:
    return f"{nanoseconds / 1e9:7.2f}s"
