"""A profile: a JSON archive in memory, which the program is run on."""

from __future__ import annotations

import marshal
import os
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Union

from . import Error, _binary, _fields, _html
from ._reports import Report, Summary

if TYPE_CHECKING:
    import cProfile
    import pstats

__pconv_hidden__ = True

AnyPath = Union[str, "os.PathLike[str]"]
Source = Union[AnyPath, "Profile", "pstats.Stats", "cProfile.Profile"]


def flags_of(options: Mapping[str, object]) -> list[str]:
    """Turns keywords into flags: `node_thres=1` is `--node-thres=1`, and a list repeats the flag."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        for item in value if isinstance(value, (list, tuple)) else [value]:
            if item is True:
                flags.append(flag)
            elif item is not None and item is not False:
                flags.append(f"{flag}={os.fspath(item) if isinstance(item, os.PathLike) else item}")
    return flags


def load(source: Source, *more: AnyPath, **options: object) -> Profile:
    """Reads a file in any format, a `pstats.Stats` or a `cProfile.Profile`. Several files are added up.

    Keywords are the command's flags for input, such as `lenient=True` or `own="mylib"`.
    """
    if isinstance(source, Profile) and not more and not options:
        return source
    with tempfile.TemporaryDirectory(prefix="pconv-") as folder:
        if isinstance(source, (str, os.PathLike)):
            first = os.fspath(source)
        elif isinstance(source, Profile):
            first = source._write_into(folder)
        else:
            first = os.path.join(folder, "cProfile")
            with open(first, "wb") as file:
                marshal.dump(_stats_of(source), file)
        arguments = ["--to=json", *flags_of(options), "--", first, *(os.fspath(path) for path in more)]
        archive = _binary.run(arguments, hidden_folder=folder)
    name = os.path.basename(os.path.abspath(first))
    return Profile(archive, name, view=flags_of({"event": options.get("event")}))


def _stats_of(source: Any) -> Any:
    if hasattr(source, "create_stats"):
        # As in `pstats.Stats(profiler)`, this stops the profiler.
        source.create_stats()
    if not isinstance(getattr(source, "stats", None), dict):
        raise Error(f"cannot load a {type(source).__name__}; give a path, a pstats.Stats or a cProfile.Profile")
    return source.stats


class Profile:
    """A profile, from `load` or `record`. It never changes: each filter gives a new one.

    Patterns are globs, as on the command line. Keywords of reports are their commands' flags.
    """

    def __init__(
        self, archive: bytes, name: str, view: Sequence[str] = (), cells: Mapping[str, str] | None = None
    ) -> None:
        self._archive = archive
        self._name = name
        # Flags for every command. They are not applied to the archive, where idle time would become work.
        self._view = list(view)
        # The source text of a notebook's cells, by the file names that the profile gives them.
        self._cells = dict(cells or {})

    @property
    def functions(self) -> list[_fields.Function]:
        """Every function, by name."""
        return list(self._head.functions)

    @cached_property
    def calls(self) -> list[_fields.Fields]:
        """Every call from one function to another. `caller` and `callee` are the functions' ids."""
        return list(_fields.parse(self._json).calls)

    @property
    def total(self) -> float:
        """The whole cost, idle time included."""
        total: float = self._head.total
        return total

    @property
    def event(self) -> _fields.Event:
        """What is measured, and in which unit."""
        event: _fields.Event = self._head.event
        return event

    def summary(self, **options: object) -> Summary:
        """Where the cost goes, on one screen."""
        return Summary(partial(self._run, "summary", *flags_of(options), shows_source=True))

    def tree(self, **options: object) -> Report:
        """The call tree, or with `callers="name"` the callers of a function."""
        return Report(partial(self._run, "tree", *flags_of(options)))

    def top(self, **options: object) -> Report:
        """The hottest functions."""
        return Report(partial(self._run, "top", *flags_of(options)))

    def annotate(self, **options: object) -> Report:
        """The source lines of the hottest functions, with their costs."""
        return Report(partial(self._run, "annotate", *flags_of(options), shows_source=True))

    def focus(self, pattern: str, *more: str) -> Profile:
        """Only the cost under matching functions."""
        return self._filtered(focus=[pattern, *more])

    def ignore(self, pattern: str, *more: str) -> Profile:
        """Without the cost under matching functions."""
        return self._filtered(ignore=[pattern, *more])

    def hide(self, pattern: str, *more: str) -> Profile:
        """With the cost of matching functions given to their callers."""
        return self._filtered(hide=[pattern, *more])

    def thread(self, pattern: str, *more: str) -> Profile:
        """Only the threads with a matching name or id."""
        return self._filtered(thread=[pattern, *more])

    def label(self, key: str, pattern: str) -> Profile:
        """Only the samples with a matching label, as in `label("test", "*test_login")`."""
        return self._filtered(label=f"{key}={pattern}")

    def mine(self) -> Profile:
        """Only your own functions, each with the cost of the library code that it calls."""
        return self._viewed("--mine")

    def group_by(self, what: str) -> Profile:
        """With costs added up by `line`, `file`, `package`, `thread` or `label:KEY`."""
        return self._viewed(f"--group-by={what}")

    def with_event(self, name: str) -> Profile:
        """Measured by another of its events, such as `cpu`."""
        return self._viewed(f"--event={name}")

    def save(self, path: AnyPath, **options: object) -> None:
        """Writes a picture, a page or another format, chosen by the file's ending or by `to`."""
        is_page = os.fspath(path).endswith(".html")
        self._run(*flags_of({"output": path, **options}), shows_source=is_page)

    def explore(self, height: int = 720, **options: object) -> _html.Explorer:
        """The explorer, to show inline in a notebook."""
        return _html.Explorer(self._run("--to=html", *flags_of(options), shows_source=True).decode(), height)

    def __repr__(self) -> str:
        return str(self._summary)

    def _repr_html_(self) -> str:
        return _html.text(str(self)) + _html.picture(self._run("--to=svg", "--quiet"), "Overview of the profile")

    @cached_property
    def _summary(self) -> Summary:
        return self.summary()

    @cached_property
    def _json(self) -> bytes:
        return self._run("--to=json") if self._view else self._archive

    @cached_property
    def _head(self) -> Any:
        """The fields up to `functions`. The calls and stacks after them would take twice as long to parse."""
        head, found, _ = self._json.partition(b',\n"calls":[')
        return _fields.parse(head + b"}" if found else head)

    def _filtered(self, **options: object) -> Profile:
        # Each filter makes a new archive, since a flag that is repeated would widen it and not narrow it.
        whole = Profile(self._archive, self._name)
        event = [flag for flag in self._view if flag.startswith("--event=")]
        return Profile(whole._run("--to=json", *event, *flags_of(options)), self._name, self._view, self._cells)

    def _viewed(self, flag: str) -> Profile:
        others = [other for other in self._view if other.partition("=")[0] != flag.partition("=")[0]]
        return Profile(self._archive, self._name, [*others, flag], self._cells)

    def _write_into(self, folder: str) -> str:
        """Reports take their heading from the file's name. Its format is found from its content."""
        path = os.path.join(folder, self._name)
        with open(path, "wb") as file:
            file.write(self._archive)
        return path

    def _run(self, *arguments: str, shows_source: bool = False) -> bytes:
        with tempfile.TemporaryDirectory(prefix="pconv-") as folder:
            flags = [*arguments, *self._view]
            if shows_source and self._cells:
                flags.append(f"--source-root={folder}")
                for name, text in self._cells.items():
                    os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
                    with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                        file.write(text)
            return _binary.run([*flags, self._write_into(folder)], hidden_folder=folder)
