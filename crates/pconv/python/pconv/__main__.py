"""`python -m pconv` is the command `pconv`."""

import os
import signal
import subprocess
import sys

from . import Error, _binary


def main() -> None:
    try:
        command = [_binary.path(), *sys.argv[1:]]
    except Error as error:
        sys.exit(f"pconv: error: {error}")
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches both, and is the program's to answer.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command))
    else:
        # Python ignores these, which a program that `pconv run` starts would inherit.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execv(command[0], command)


if __name__ == "__main__":
    main()
