"""The objects of pconv's JSON, with its fields as attributes. docs/json.md describes them.

Every object is a plain `Fields`. The subclasses tell type checkers and editors the main fields.
"""

from __future__ import annotations

import json
from types import SimpleNamespace
from typing import Any


class Fields(SimpleNamespace):
    """A JSON object. `vars()` gives its fields as a dictionary."""


def parse(text: bytes) -> Any:
    return json.loads(text, object_hook=_fields)


def _fields(members: dict[str, Any]) -> Fields:
    fields = Fields()
    fields.__dict__.update(members)
    return fields


class Event(Fields):
    """What is measured. Every cost is in its unit."""

    name: str
    unit: str


class Named(Fields):
    """A function. `line` is that of its definition."""

    name: str
    file: str | None
    line: int | None
    object: str | None


class Function(Named):
    """A function with its costs. `exact` is false where the total is an estimate."""

    package: str
    origin: str
    self: float
    total: float
    exact: bool
    calls: int | None


class HotLine(Fields):
    """The line that costs a function most."""

    file: str
    line: int
    charged: float


class OwnFunction(Named):
    """One of the user's functions, charged with the library code that it calls."""

    charged: float
    total: float
    hot_line: HotLine | None


class Cause(Named):
    """An own function that pays for a change. `source` is the function whose behaviour changed."""

    change: float
    source: Fields
