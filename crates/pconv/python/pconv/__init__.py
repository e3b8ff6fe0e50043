"""Records, reads and compares performance profiles.

    with pconv.record() as run:
        work()
    print(run.profile.summary())

`record` and `load` give a `Profile`, and `diff` a `Comparison`. Every figure comes from the pconv
program, and attributes have the names of its JSON fields.

PYTEST_DONT_REWRITE
"""

# pytest imports this module in every run, so the rest is imported only when it is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._diff import Comparison, diff
    from ._profile import Profile, load
    from ._record import Recording, record
    from ._reports import Report, Summary

__all__ = [
    "Comparison",
    "Error",
    "Profile",
    "ProfileWarning",
    "Recording",
    "Report",
    "Summary",
    "diff",
    "load",
    "record",
]

_MODULES = {
    "Comparison": "_diff",
    "diff": "_diff",
    "Profile": "_profile",
    "load": "_profile",
    "Recording": "_record",
    "record": "_record",
    "Report": "_reports",
    "Summary": "_reports",
}


class Error(Exception):
    """A profile could not be recorded, read, compared or written."""


class ProfileWarning(UserWarning):
    """Something about a profile that may make its figures mislead."""


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'pconv' has no attribute {name!r}")
        return getattr(__import__(f"pconv.{_MODULES[name]}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: object) -> None:
    """`%load_ext pconv` calls this, to add `%pconv` and `%%pconv`."""
    from ._magics import register

    register(shell)
