"""Reports, which have their JSON fields as attributes and print as their text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _fields, _html

__pconv_hidden__ = True


class Report:
    """The result of a command such as `pconv tree`."""

    event: _fields.Event

    def __init__(self, run: Callable[..., bytes]) -> None:
        """`run` runs the command with further arguments."""
        self._run = run
        self._text: str | None = None
        self.__dict__.update(vars(_fields.parse(run("--to=json"))))

    def __getattr__(self, name: str) -> Any:
        """Fields are only ever added to the JSON, so a type checker must allow any."""
        raise AttributeError(f"this report has no field {name!r}")

    def __repr__(self) -> str:
        if self._text is None:
            # The warnings came with the JSON.
            self._text = self._run("--to=text", "--quiet").decode().rstrip()
        return self._text

    def _repr_html_(self) -> str:
        return _html.text(str(self))


class Summary(Report):
    """Where the cost goes: the result of `pconv summary`."""

    total: float
    own: list[_fields.OwnFunction]
    packages: list[_fields.Fields]
    hot_path: list[_fields.Named]
    hottest: list[_fields.Named]

    def __repr__(self) -> str:
        # The commands that it ends with name a file, which a profile in memory does not have.
        return super().__repr__().partition("\n\nLook closer\n")[0]
