"""Records a block or a function, with the sampler that `pconv run` uses."""

from __future__ import annotations

import functools
import linecache
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar, cast, overload

from . import Error, _binary, _sampler
from ._profile import Profile

__pconv_hidden__ = True

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


@overload
def record() -> Recording: ...
@overload
def record(function: Decorated, /) -> Decorated: ...
def record(function: Callable[..., Any] | None = None, /) -> object:
    """Records all threads, and the Python processes that they start, in a `with` block or a decorated function."""
    return Recording() if function is None else Recording()(function)


class Recording:
    """What `record()` gives. It can be used again, and `profile` is then the latest."""

    def __init__(self) -> None:
        self._profile: Profile | None = None
        self._recorder: _sampler.Recorder | None = None
        # A recursive function is recorded from its outermost call.
        self._depth = 0
        self._pid = 0
        self._earlier_variables: dict[str, str | None] = {}
        self._cells: dict[str, str] = {}

    @property
    def profile(self) -> Profile:
        if self._profile is None:
            raise Error("there is no profile until the recorded block or call has ended")
        return self._profile

    def __enter__(self) -> Recording:
        if self._depth == 0:
            self._start(sys._getframe(1))
        self._depth += 1
        return self

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        # A forked child may leave the block too. It goes on recording into the parent's folder.
        if self._depth > 0 or self._recorder is None or os.getpid() != self._pid:
            return
        recorder, self._recorder = self._recorder, None
        recorder.stop()
        _set_variables(self._earlier_variables)
        try:
            archive = read_recording(recorder.folder)
        finally:
            shutil.rmtree(recorder.folder, ignore_errors=True)
        cells = {name: text for name, text in self._cells.items() if name.encode() in archive}
        self._profile = Profile(archive, "recording", cells=cells)

    def __call__(self, function: Decorated) -> Decorated:
        """Records each call of a function. The function's `profile` is that of its latest call."""
        import inspect

        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise Error("a generator does its work after the call; record the loop over it in a `with` block")

        def recorded(*arguments: Any, **keywords: Any) -> Any:
            try:
                with self:
                    return function(*arguments, **keywords)
            finally:
                vars(wrapper)["profile"] = self._profile

        async def recorded_coroutine(*arguments: Any, **keywords: Any) -> Any:
            try:
                with self:
                    return await function(*arguments, **keywords)
            finally:
                vars(wrapper)["profile"] = self._profile

        wrapper = recorded_coroutine if inspect.iscoroutinefunction(function) else recorded
        return cast(Decorated, functools.wraps(function)(wrapper))

    def _start(self, root: FrameType) -> None:
        # A broken installation should fail before the work, and not after it.
        _binary.path()
        folder = tempfile.mkdtemp(prefix="pconv-")
        self._profile = None
        self._pid = os.getpid()
        self._earlier_variables = _set_variables(_variables_for_children(folder))
        cell_names = _cell_names()
        self._cells = {name: "".join(linecache.getlines(file)) for file, name in cell_names.items()}
        self._recorder = _sampler.Recorder(folder, is_block=True, root=root)
        self._recorder.file_names = cell_names
        self._recorder.start()


def read_recording(folder: str) -> bytes:
    """Adds up the files that samplers wrote into a folder, as a JSON archive."""
    files = []
    notes = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.endswith(".pb") and entry.stat().st_size > 0:
            files.append(entry.path)
        elif entry.name.endswith(".txt"):
            with open(entry.path, encoding="utf-8") as note:
                notes.append(note.read())
    if not files:
        raise Error("; ".join(notes) or "nothing was recorded")
    for message in notes:
        _binary.warn(message)
    # A command line has room for only so many files, so they are added up in groups.
    most_files = 100
    while len(files) > most_files:
        total = os.path.join(folder, f"sum-{len(files)}.json")
        _binary.run(["--lenient", f"--output={total}", *files[:most_files]], hidden_folder=folder)
        files = [*files[most_files:], total]
    # A child that lives on may be in the middle of a write.
    return _binary.run(["--lenient", "--to=json", *files], hidden_folder=folder)


def _variables_for_children(folder: str) -> dict[str, str | None]:
    """Makes a new Python process record itself, as under `pconv run`."""
    site = os.path.join(folder, "site")
    os.mkdir(site)
    shutil.copyfile(_sampler.__file__, os.path.join(site, "sitecustomize.py"))
    search_path = os.pathsep.join(filter(None, [site, os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": search_path, _sampler.OUTPUT_VARIABLE: folder, _sampler.MEMORY_VARIABLE: None}


def _set_variables(variables: dict[str, str | None]) -> dict[str, str | None]:
    """Sets environment variables, or removes those that are None. Gives what they were."""
    earlier = {name: os.environ.get(name) for name in variables}
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return earlier


def _cell_names() -> dict[str, str]:
    """Readable names for the files of IPython's cells, which are hashes."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)
    compiler = getattr(get_ipython(), "compile", None)
    if compiler is None or not hasattr(compiler, "format_code_name"):
        return {}
    names = {}
    for file in list(linecache.cache):
        # This is None, or words such as ["Cell", "In[3]"].
        words = compiler.format_code_name(file)
        if words:
            names[file] = f"cells/cell_{''.join(filter(str.isdigit, words[-1]))}.py"
    return names
