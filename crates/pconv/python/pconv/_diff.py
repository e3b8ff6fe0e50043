"""Compares profiles, with `pconv diff`."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Union

from . import Error, _binary, _fields, _html
from ._profile import AnyPath, Profile, Source, flags_of, load
from ._reports import Report

__pconv_hidden__ = True

Side = Union[Source, Sequence[Source]]

# The endings of the files that `pconv diff` passes over in a folder of runs.
_PAGES_AND_PICTURES = (".html", ".md", ".svg", ".png", ".dot")


class Comparison(Report):
    """The result of `pconv diff`."""

    causes: list[_fields.Cause]
    functions: list[_fields.Named]
    gate: _fields.Fields | None

    @property
    def verdict(self) -> str | None:
        """The gate's verdict, or None without `fail_over`."""
        return None if self.gate is None else str(self.gate.verdict)

    def save(self, path: AnyPath, **options: object) -> None:
        """Writes a picture, a page or a report, chosen by the file's ending or by `to`."""
        self._run("--quiet", *flags_of({"output": path, **options}))

    def explore(self, height: int = 720) -> _html.Explorer:
        """The explorer, to show inline in a notebook."""
        return _html.Explorer(self._run("--to=html", "--quiet").decode(), height)

    def _repr_html_(self) -> str:
        return _html.text(str(self)) + _html.picture(self._run("--to=svg", "--quiet"), "Overview of the changes")


def diff(base: Side, new: Side, *, fail_over: float | None = None, **options: object) -> Comparison:
    """Compares two profiles, or two lists or folders of repeated runs. A failed gate raises nothing.

    Keywords are the flags of `pconv diff`.
    """
    base_runs, new_runs = _runs_of(base), _runs_of(new)
    view = base_runs[0]._view
    if any(sorted(run._view) != sorted(view) for run in base_runs + new_runs):
        raise Error("the profiles to compare must have the same mine(), group_by() and with_event()")
    flags = [*view, *flags_of({"fail_over": fail_over, **options})]
    return Comparison(partial(_run_diff, base_runs, new_runs, *flags))


def _runs_of(side: Side) -> list[Profile]:
    sources: Sequence[Source]
    if isinstance(side, (str, os.PathLike)) and os.path.isdir(side):
        files = [entry for entry in os.scandir(side) if entry.is_file() and not entry.name.startswith(".")]
        sources = sorted(entry.path for entry in files if not entry.name.lower().endswith(_PAGES_AND_PICTURES))
    elif isinstance(side, Sequence) and not isinstance(side, str):
        sources = side
    else:
        sources = [side]
    if not sources:
        raise Error(f"there are no runs to compare in {side!r}")
    return [load(source) for source in sources]


def _run_diff(base: list[Profile], new: list[Profile], *flags: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="pconv-") as folder:
        sides = [_write_side(base, os.path.join(folder, "base")), _write_side(new, os.path.join(folder, "new"))]
        return _binary.run(["diff", *flags, *sides], hidden_folder=folder)


def _write_side(runs: list[Profile], path: str) -> str:
    """One run is a file, and several are a folder."""
    files = [path]
    if len(runs) > 1:
        os.mkdir(path)
        files = [os.path.join(path, str(number)) for number, _ in enumerate(runs, 1)]
    for run, file in zip(runs, files):
        with open(file, "wb") as archive:
            archive.write(run._archive)
    return path
