"""The entry point for pytest. It is loaded in every run, so all but the option is in another module."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pconv", "profiling").addoption(
        "--pconv",
        metavar="DIR",
        help="Profile the run, show what costs most in the slowest tests, and write DIR/profile.json.gz and "
        "DIR/report.html",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("pconv") is not None:
        from ._pytest_session import ProfiledSession

        config.pluginmanager.register(ProfiledSession(config), "pconv-session")
