"""Finds the pconv program of this installation, and runs it."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import cache

from . import Error, ProfileWarning

__pconv_hidden__ = True

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_NAME = "pconv.exe" if sys.platform == "win32" else "pconv"
# The exit status of a gate or budget that failed, which is a result and not an error.
_GATE_FAILED = 3


@cache
def path() -> str:
    """The program that came with this package. One on the PATH might be of another version."""
    for candidate in _candidates():
        if os.path.isfile(candidate):
            return os.path.normpath(candidate)
    raise Error(f"the program {_NAME} was not found beside the package in {_PACKAGE}; install pconv again")


def _candidates() -> Iterator[str]:
    site = os.path.dirname(_PACKAGE)
    # With `pip install --target`, it is here, and the list of installed files is wrong.
    yield os.path.join(site, "bin", _NAME)
    for folder in os.listdir(site):
        record = os.path.join(site, folder, "RECORD")
        if folder.startswith("pconv-") and os.path.isfile(record):
            with open(record, encoding="utf-8") as rows:
                files = [row.partition(",")[0] for row in rows]
            yield from (os.path.join(site, file) for file in files if os.path.basename(file) == _NAME)
    # An editable install has no such list beside the package.
    import sysconfig

    yield os.path.join(sysconfig.get_path("scripts"), _NAME)


def run(arguments: Sequence[str], *, hidden_folder: str | None = None) -> bytes:
    """Gives the program's output. Its errors are raised, and its warnings become Python's.

    `hidden_folder` is a temporary folder, which messages are not to mention.
    """
    environment = {**os.environ, "NO_COLOR": "1"}
    try:
        process = subprocess.run([path(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except (OSError, ValueError) as error:
        raise Error(f"cannot run {path()}: {error}") from error
    messages = process.stderr.decode("utf-8", "replace")
    if hidden_folder is not None:
        messages = re.sub(re.escape(hidden_folder) + r"[/\\]?", "", messages)
    parts = re.split(r"^(?:pconv: )?(error|warning|note): ", messages, flags=re.MULTILINE)
    errors = []
    for kind, message in zip(parts[1::2], parts[2::2]):
        if kind == "warning":
            warn(message.strip())
        elif kind == "error":
            # What follows an empty line is the usage of the command.
            errors.append(message.partition("\n\n")[0].strip())
    if process.returncode not in (0, _GATE_FAILED):
        raise Error("\n".join(errors) or messages.strip() or f"pconv ended with status {process.returncode}")
    return process.stdout


def warn(message: str) -> None:
    """Warns at the line that called into this package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and "__pconv_hidden__" in frame.f_globals:
        frame = frame.f_back
        level += 1
    warnings.warn(message, ProfileWarning, stacklevel=level)
