"""Records the Python process that it runs in, as a pprof file.

This one file serves `pconv.record`, the notebook magics, the pytest plugin and `pconv run`, which
copies it to `sitecustomize.py` in a folder on PYTHONPATH. So it imports nothing of the package, and
little of the standard library.

A thread wakes every few milliseconds and reads the stacks of the others. For that it needs the GIL,
which Python hands over after the switch interval, 5 ms, or at the next system call. So that samples
do not gather at system calls, the sampler shortens the interval while it waits, unless the
program's own threads are competing for the GIL.

Some of that bias remains, so on Linux a running main thread samples itself, from a timer on its
own CPU clock. That timer never ends a wait, and is none of those that a program sets.

Samples are appended to the file as they come, which protobuf allows. That bounds the memory, and
leaves a recording however the process ends.

From top to bottom: functions and places, the file, CPU clocks, stacks, asyncio's tasks, the
main thread's timer, the two samplers (time and memory), the `Recorder` that runs one, its hooks, and
`sitecustomize`.
"""

from __future__ import annotations

import _signal
import _thread
import atexit
import errno
import gc
import io
import opcode
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import CodeType, FrameType
    from typing import Any, NoReturn

    Labels = tuple[tuple[str, str], ...]
    # The innermost frame comes first, as in pprof.
    Stack = tuple["_Place", ...]
    # Gives the name and the file to write for a function.
    Describe = Callable[["_Function"], tuple[str, str]]
    Costs = dict[tuple[Stack, Labels], list[int]]
    # tracemalloc's files and lines, innermost first.
    Traceback = tuple[tuple[str, int], ...]
    # A block of memory as tracemalloc lists it: its domain, its size, its traceback and that one's whole depth.
    Block = tuple[int, int, Traceback, int]

# Frames of a module that has this name among its globals are left out of the stacks.
__pconv_hidden__ = True

OUTPUT_VARIABLE = "PCONV_PYTHON_OUTPUT"
MEMORY_VARIABLE = "PCONV_PYTHON_MEMORY"

# Times are in nanoseconds.
_MILLISECOND = 1_000_000
_SECOND = 1_000_000_000
_TICK = 2 * _MILLISECOND
# Samples are spaced at least this many times their own cost apart, so that a program with hundreds
# of threads or deep stacks is slowed no more than a small one.
_GAP_PER_COST = 40
# Caches are emptied at this size, so that a program that keeps making code or threads cannot fill the memory.
_MOST_CACHED = 10_000


class _Real:
    """The functions that the sampler's thread calls, as they were at the start.

    gevent, freezegun, pyfakefs and mocks replace them in every module's globals, but not in a class.
    """

    now = staticmethod(time.perf_counter_ns)
    own_cpu_time = staticmethod(time.thread_time_ns)
    sleep = staticmethod(time.sleep)
    start_thread = staticmethod(_thread.start_new_thread)
    new_lock = staticmethod(_thread.allocate_lock)
    thread_ident = staticmethod(_thread.get_ident)
    native_thread_id = staticmethod(_thread.get_native_id)
    set_switch_interval = staticmethod(sys.setswitchinterval)
    open = staticmethod(io.FileIO)
    access = staticmethod(os.access)
    list_folder = staticmethod(os.listdir)
    replace = staticmethod(os.replace)


# Functions and places

# A wait for other threads or processes of the program, or for a client.
_JOIN = "join"
# A wait for the process in `self.pid`, which may or may not be recorded.
_SUBPROCESS = "subprocess"
# The loop of a pool's worker. It waits for a job when it is the innermost frame.
_WORKER = "worker"
# One turn of asyncio's event loop.
_LOOP = "loop"
# What starts an event loop. It is the innermost frame while a loop that is written in C waits.
_LOOP_RUNNER = "loop runner"
# The start of a child process. The frames outside it are a copy of the parent's.
_PROCESS_ROOT = "process root"

# By module, the functions that have one of those roles.
_ROLES: dict[str, dict[str, str]] = {
    "anyio._backends._asyncio": {"run": _WORKER, "run_sync_in_worker_thread": _JOIN},
    "asyncio.base_events": {"_run_once": _LOOP, "serve_forever": _JOIN},
    "asyncio.queues": dict.fromkeys(["get", "put", "join"], _JOIN),
    "asyncio.runners": {"run": _LOOP_RUNNER},
    "concurrent.futures._base": dict.fromkeys(["result", "exception", "wait", "as_completed"], _JOIN),
    "concurrent.futures.process": {"_process_worker": _WORKER},
    "concurrent.futures.thread": {"_worker": _WORKER},
    "multiprocessing.connection": {"wait": _JOIN},
    "multiprocessing.forkserver": {"main": _JOIN, "read_signed": _JOIN},
    "multiprocessing.pool": {"worker": _WORKER, "wait": _JOIN, "next": _JOIN},
    "multiprocessing.process": {"_bootstrap": _PROCESS_ROOT, "join": _JOIN},
    "multiprocessing.queues": dict.fromkeys(["get", "put", "join"], _JOIN),
    "multiprocessing.resource_tracker": {"main": _JOIN},
    "queue": dict.fromkeys(["get", "put", "join"], _JOIN),
    "socketserver": {"serve_forever": _JOIN},
    "starlette.middleware.base": {"call_next": _JOIN},
    "subprocess": dict.fromkeys(["wait", "communicate"], _SUBPROCESS),
    "threading": dict.fromkeys(["join", "_shutdown"], _JOIN),
    "uvicorn.server": {"main_loop": _JOIN},
    "uvloop": {"run": _LOOP_RUNNER},
}

# A function that uses none of these names is unlikely to be blocked, even if it got no CPU time.
_BLOCKING_NAMES = frozenset(
    "accept _accept acquire control poll read readline recv recv_into select sleep system wait waitpid".split()
)

_STANDARD_FOLDER = os.path.dirname(getattr(os, "__file__", None) or sys.base_prefix + "/lib/") + os.sep


class _Function:
    """What the sampler knows of a function."""

    __slots__ = ("file", "id", "is_hidden", "is_own", "is_standard", "line", "may_block", "name", "role")

    def __init__(self, name: str, file: str, line: int) -> None:
        self.name = name
        self.file = file
        self.line = line
        is_installed = "site-packages" in file or "dist-packages" in file
        self.is_standard = not is_installed and file.startswith((_STANDARD_FOLDER, "<frozen "))
        # This only decides whose wait is idle. The reports work out packages for themselves.
        self.is_own = not is_installed and not self.is_standard and not _is_launcher(file)
        self.is_hidden = False
        self.may_block = False
        self.role: str | None = None
        # Its id in the file, once it is written.
        self.id = 0

    @classmethod
    def of_code(cls, code: CodeType, module_globals: dict[str, Any]) -> _Function:
        function = cls(getattr(code, "co_qualname", code.co_name), code.co_filename, code.co_firstlineno)
        function.is_hidden = "__pconv_hidden__" in module_globals
        function.may_block = not _BLOCKING_NAMES.isdisjoint(code.co_names)
        function.role = _ROLES.get(str(module_globals.get("__name__")), {}).get(code.co_name)
        return function


def _is_launcher(file: str) -> bool:
    """Whether a file is a script that pip wrote to start a package, such as `bin/gunicorn`."""
    folder, _, name = file.replace("\\", "/").rpartition("/")
    return folder.endswith(".exe") or (folder.endswith("/bin") and "." not in name)


class _Place:
    """A line that is being run in a function."""

    __slots__ = ("function", "id", "is_entry", "line", "waits_for_child")

    def __init__(self, function: _Function, line: int, is_entry: bool = False) -> None:
        self.function = function
        self.line = line
        # Whether the function has only just been called.
        self.is_entry = is_entry
        # Whether the line has a call such as `os.waitpid()`. None until the source is read.
        self.waits_for_child: bool | None = None
        # Its id in the file, encoded, once it is written.
        self.id = b""


class _Sources:
    """The lines of source files, for the names that Python does not give."""

    _BLOCK_KEYWORDS = frozenset("if elif else for while try except finally with match case".split())
    _MOST_FILES = 64

    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}

    def _lines(self, file: str) -> list[str]:
        if file not in self._files:
            if len(self._files) >= self._MOST_FILES:
                self._files.clear()
            self._files[file] = []
            # Other files, such as /dev/stdin, may not bear a second reading.
            if file.endswith((".py", ".pyw")):
                try:
                    with _Real.open(file) as source:
                        self._files[file] = source.readall().decode("utf-8-sig", "replace").split("\n")
                except (OSError, ValueError):
                    pass
        return self._files[file]

    def line(self, file: str, number: int) -> str:
        lines = self._lines(file)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def scope(self, file: str, number: int) -> tuple[str, int]:
        """The qualified name and first line of what encloses a line, as in `("A.f.<locals>", 12)`.

        It goes by indentation, since compiling every file would take longer than sampling does.
        """
        text = self.line(file, number)
        indent = len(text) - len(text.lstrip())
        names: list[str] = []
        first_line = 0
        lines = self._lines(file)
        while indent > 0 and number > 1:
            number -= 1
            text = lines[number - 1]
            statement = text.lstrip()
            if not statement or len(text) - len(statement) >= indent:
                continue
            keyword, *rest = statement.replace("async ", "", 1).replace(":", " ").split() or [""]
            if keyword in ("def", "class") and rest:
                name = rest[0].partition("(")[0].partition("[")[0]
                names.append(name if keyword == "class" else f"{name}.<locals>")
                first_line = first_line or number
            elif keyword not in self._BLOCK_KEYWORDS:
                continue
            indent = len(text) - len(statement)
        while self.line(file, first_line - 1).lstrip().startswith("@"):
            first_line -= 1
        return ".".join(reversed(names)), first_line


# The file


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _number_field(field: int, number: int) -> bytes:
    return _varint(field << 3) + _varint(number)


def _bytes_field(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | 2) + _varint(len(content)) + content


class _Pprof:
    """Encodes the fields of pprof's `profile.proto`. Each function and string comes before its first use."""

    _SAMPLE_TYPE, _SAMPLE, _LOCATION, _FUNCTION, _STRING = 1, 2, 4, 5, 6
    _PERIOD_TYPE, _PERIOD, _COMMENT, _DEFAULT_SAMPLE_TYPE = 11, 12, 13, 14

    def __init__(self, events: list[str], unit: str, describe: Describe, period: int = 0) -> None:
        # What is encoded and not yet written.
        self.output = bytearray()
        self._describe = describe
        self._strings: dict[str, int] = {}
        self._labels: dict[Labels, bytes] = {}
        self._string_count = 0
        self._last_id = 0
        self._string("")
        for event in events:
            self._add(self._SAMPLE_TYPE, self._pair(event, unit))
        self._add_number(self._DEFAULT_SAMPLE_TYPE, self._string(events[0]))
        for comment in ("pconv: threads are written as labels", "pconv: recorded by its Python sampler"):
            self._add_number(self._COMMENT, self._string(comment))
        if period:
            self._add(self._PERIOD_TYPE, self._pair(events[0], unit))
            self._add_number(self._PERIOD, period)

    def add_samples(self, costs: Costs) -> None:
        for (stack, labels), values in costs.items():
            locations = b"".join([place.id or self._location(place) for place in stack])
            encoded_values = b"".join(map(_varint, values))
            sample = _bytes_field(1, locations) + _bytes_field(2, encoded_values) + self._label_fields(labels)
            self._add(self._SAMPLE, sample)
        if len(self._strings) + len(self._labels) > _MOST_CACHED:
            self._strings.clear()
            self._labels.clear()

    def _add(self, field: int, content: bytes) -> None:
        self.output += _bytes_field(field, content)

    def _add_number(self, field: int, number: int) -> None:
        self.output += _number_field(field, number)

    def _string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = self._string_count
            self._string_count += 1
            self._add(self._STRING, text.encode("utf-8", "backslashreplace"))
        return self._strings[text]

    def _pair(self, first: str, second: str) -> bytes:
        """A `ValueType` or a `Label`, which both start with two strings."""
        return _number_field(1, self._string(first)) + _number_field(2, self._string(second))

    def _label_fields(self, labels: Labels) -> bytes:
        if labels not in self._labels:
            self._labels[labels] = b"".join(_bytes_field(3, self._pair(key, value)) for key, value in labels)
        return self._labels[labels]

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _location(self, place: _Place) -> bytes:
        function = place.function
        if not function.id:
            function.id = self._new_id()
            name, file = map(self._string, self._describe(function))
            fields = [(1, function.id), (2, name), (4, file), (5, function.line)]
            self._add(self._FUNCTION, b"".join(_number_field(*field) for field in fields))
        location_id = self._new_id()
        line = _number_field(1, function.id) + _number_field(2, place.line)
        self._add(self._LOCATION, _number_field(1, location_id) + _bytes_field(4, line))
        place.id = _varint(location_id)
        return place.id


def _write(path: str, mode: str, content: bytes) -> None:
    """No file stays open, since a program may close every descriptor and then use the numbers again."""
    with _Real.open(path, mode) as file:
        while content:
            content = content[file.write(content) :]


# CPU clocks. Each gives the CPU time of a thread from its native id, or None if that cannot be read.

if sys.platform == "linux":

    def _new_cpu_clock() -> Callable[[int], int | None]:
        clock_gettime = time.clock_gettime_ns

        def cpu_time(native_id: int) -> int | None:
            # pthread_getcpuclockid computes the same id, but may crash if the thread has just ended.
            try:
                return clock_gettime(~native_id << 3 | 6)
            except OSError:
                return None

        return cpu_time

elif sys.platform == "darwin":

    def _new_cpu_clock() -> Callable[[int], int | None]:
        import ctypes

        # A PyDLL keeps the GIL during a call.
        proc_pidinfo = ctypes.PyDLL(None).proc_pidinfo
        thread_id_64_info = 15
        # A proc_threadinfo has 112 bytes, and starts with the user and the system time.
        info = (ctypes.c_uint64 * 14)()
        pid = os.getpid()

        def cpu_time(native_id: int) -> int | None:
            size = proc_pidinfo(pid, thread_id_64_info, ctypes.c_uint64(native_id), info, ctypes.sizeof(info))
            return int(info[0] + info[1]) if size > 0 else None

        return cpu_time

elif sys.platform == "win32":

    def _new_cpu_clock() -> Callable[[int], int | None]:
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenThread.restype = ctypes.c_void_p
        query_limited_information = 0x0800
        created, ended, system, user = times = [ctypes.c_uint64() for _ in range(4)]

        def cpu_time(native_id: int) -> int | None:
            thread = ctypes.c_void_p(kernel.OpenThread(query_limited_information, False, native_id))
            if not thread:
                return None
            is_read = kernel.GetThreadTimes(thread, *map(ctypes.byref, times))
            kernel.CloseHandle(thread)
            return (system.value + user.value) * 100 if is_read else None

        return cpu_time

else:

    def _new_cpu_clock() -> Callable[[int], int | None]:
        return lambda native_id: None


def _native_id_of(ident: int) -> int | None:
    """For a thread that `threading` did not start. It must be alive, as it is while it waits for the GIL."""
    if sys.platform == "linux":
        try:
            return ~(time.pthread_getcpuclockid(ident) >> 3)
        except OSError:
            pass
    return None


# Windows advances a thread's clock only every 16 ms, if the thread is running at that moment.
_HAS_FINE_CLOCKS = sys.platform != "win32"


# Stacks


if sys.version_info >= (3, 10):

    def _line_starts(code: CodeType) -> Iterable[tuple[int, int | None]]:
        return ((start, line) for start, _, line in code.co_lines())

else:
    from dis import findlinestarts as _line_starts


def _line_of(frame: FrameType) -> int:
    """The line that a frame most likely spent its time on."""
    code = frame.f_code
    membership_test = _membership_test_before(code, frame.f_lasti)
    if membership_test is None and frame.f_lineno:
        return max(frame.f_lineno, 0)
    # An instruction that the compiler added has no line, and counts for the one before it.
    offset = frame.f_lasti if membership_test is None else membership_test
    lines = [line for start, line in _line_starts(code) if start <= offset and line]
    return lines[-1] if lines else code.co_firstlineno


def _membership_test_before(code: CodeType, offset: int) -> int | None:
    """The offset of an `in` that a sample at this offset probably waited for.

    Python stops for a sample at calls and at the end of a loop's body, but not after an operator.
    Of those, `in` is the one that is often slow, as in `if item not in seen: seen.append(item)`.
    """
    instructions = code.co_code
    if offset < 0:
        return None
    if "JUMP_BACKWARD" in opcode.opname[instructions[offset]]:
        reach = instructions[offset + 1]
    elif sys.version_info < (3, 11) and "append" in _methods_loaded(code, max(offset - 4, 0), offset):
        # Later versions do not stop at `append`.
        reach = 6
    else:
        return None
    calls = 0
    for earlier in range(offset, max(offset - 2 * reach, 0), -2):
        name = opcode.opname[instructions[earlier]]
        # One call may be `append`. Any other would have taken the sample.
        calls += name in ("CALL", "CALL_FUNCTION", "CALL_METHOD")
        if name == "CONTAINS_OP" and calls <= 1:
            return earlier
    return None


def _methods_loaded(code: CodeType, first: int, last: int) -> list[str]:
    instructions = [code.co_code[offset : offset + 2] for offset in range(first, last + 1, 2)]
    return [code.co_names[index] for operation, index in instructions if opcode.opname[operation] == "LOAD_METHOD"]


class _StackReader:
    """Turns frames into places."""

    def __init__(self, root: FrameType | None) -> None:
        # The outermost frame to record, where a block is recorded and not the whole program.
        self.root = root
        # Both are keyed by the id of a code object, which the first keeps alive.
        self._functions: dict[int, tuple[CodeType, _Function]] = {}
        self._places: dict[tuple[int, int], _Place] = {}

    def limit_caches(self) -> None:
        if len(self._places) > _MOST_CACHED:
            self._places.clear()
            self._functions.clear()

    def stack(self, innermost: FrameType) -> Stack:
        # This loop is most of the cost of a sample, so it calls `place` only for a new one.
        stack = []
        places = self._places
        root = self.root
        frame: FrameType | None = innermost
        while frame is not None:
            place = places.get((id(frame.f_code), frame.f_lasti)) or self.place(frame)
            function = place.function
            if not function.is_hidden:
                stack.append(place)
            if frame is root or function.role is _PROCESS_ROOT:
                break
            frame = frame.f_back
        return tuple(stack)

    def stack_of(self, outermost_first: list[FrameType]) -> Stack:
        return tuple(place for place in map(self.place, reversed(outermost_first)) if not place.function.is_hidden)

    def place(self, frame: FrameType) -> _Place:
        code = frame.f_code
        key = (id(code), frame.f_lasti)
        if key not in self._places:
            # Only the instructions that set up cells come before a function's first check for other threads.
            is_entry = frame.f_lasti <= 2 * (len(code.co_cellvars) + bool(code.co_freevars))
            self._places[key] = _Place(self._function(code, frame.f_globals), _line_of(frame), is_entry)
        return self._places[key]

    def place_without_line(self, function: Any) -> _Place:
        key = (id(function.__code__), sys.maxsize)
        if key not in self._places:
            self._places[key] = _Place(self._function(function.__code__, function.__globals__), 0)
        return self._places[key]

    def _function(self, code: CodeType, module_globals: dict[str, Any]) -> _Function:
        if id(code) not in self._functions:
            self._functions[id(code)] = (code, _Function.of_code(code, module_globals))
        return self._functions[id(code)][1]


def _without_entry(stack: Stack, lateness: int) -> Stack:
    """Leaves out a function that had only just been called when a very late sample came.

    The sample waited for an operator before the call, such as `in` on a long list.
    """
    is_late = lateness > 10 * _MILLISECOND
    return stack[1:] if is_late and len(stack) > 1 and stack[0].is_entry else stack


def _waiting_role(stack: Stack) -> str | None:
    """The role of the standard function that a blocked stack waits in, if it is a wait for others."""
    for depth, place in enumerate(stack):
        role = place.function.role
        if role is _JOIN or role is _SUBPROCESS:
            return role
        if role is _WORKER and depth == 0:
            return _JOIN
        if role is not None or not place.function.is_standard:
            break
    return None


def _is_asked_for(stack: Stack) -> bool:
    """Whether a stack works for the user's own code, or runs a job that was given to a pool."""
    for depth, place in enumerate(stack):
        function = place.function
        # `python -c` is also how tools start their helper processes.
        if function.is_own and (function.file != "<string>" or depth == 0):
            return True
        if function.role is _WORKER:
            return True
    return False


def _local_of(frame: FrameType | None, role: str, reader: _StackReader, name: str) -> Any:
    """A local variable of the innermost frame with a role."""
    while frame is not None:
        if reader.place(frame).function.role is role:
            return frame.f_locals.get(name)
        frame = frame.f_back
    return None


# asyncio's tasks


def _waiting_loop(frame: FrameType, stack: Stack, reader: _StackReader) -> tuple[Any, Stack] | None:
    """The event loop that a thread waits in, if any, and the stack that its tasks run on."""
    if stack[0].function.role is _LOOP_RUNNER:
        runner = _local_of(frame, _LOOP_RUNNER, reader, "self")
        loop = getattr(runner, "_loop", None) or _local_of(frame, _LOOP_RUNNER, reader, "loop")
        return None if loop is None else (loop, stack)
    # A turn of the loop calls `select`, which on Windows calls `_poll`.
    for depth in range(1, min(3, len(stack))):
        if stack[depth].function.role is _LOOP and stack[depth - 1].function.name.endswith("select"):
            # With this frame, a task's waiting and its running are on the same path.
            run_handle = sys.modules["asyncio.events"].Handle._run
            handle = (reader.place_without_line(run_handle),) if hasattr(run_handle, "__code__") else ()
            return _local_of(frame, _LOOP, reader, "self"), handle + stack[depth:]
    return None


def _suspended_frames(awaitable: Any) -> list[FrameType]:
    """The frames of a coroutine and of all that it awaits, outermost first."""
    frames = []
    while awaitable is not None:
        if type(awaitable).__name__ in ("async_generator_asend", "async_generator_athrow", "coroutine_wrapper"):
            # These have no attribute for the generator or coroutine that they drive.
            awaitable = next(iter(gc.get_referents(awaitable)), None)
        for frame_attribute, awaited_attribute in (
            ("cr_frame", "cr_await"),
            ("ag_frame", "ag_await"),
            ("gi_frame", "gi_yieldfrom"),
        ):
            frame = getattr(awaitable, frame_attribute, None)
            if isinstance(frame, _FRAME_TYPE):
                frames.append(frame)
                awaitable = getattr(awaitable, awaited_attribute, None)
                break
        else:
            break
    return frames


_FRAME_TYPE = type(sys._getframe())


def _awaited_futures(future: Any, frames: list[FrameType]) -> list[Any]:
    """The tasks and futures that a task, or the future of a `gather`, waits for."""
    awaited = [getattr(future, "_fut_waiter", None), *getattr(future, "_children", ())]
    if frames and str(frames[-1].f_globals.get("__name__")).startswith(("asyncio.", "anyio.")):
        name = frames[-1].f_code.co_name
        if name == "_wait":
            awaited.extend(frames[-1].f_locals.get("fs", ()))
        elif name == "wait_for":
            awaited.append(frames[-1].f_locals.get("fut"))
        elif name in ("__aexit__", "_aexit"):
            awaited.extend(getattr(frames[-1].f_locals.get("self"), "_tasks", ()))
    return [future for future in awaited if future is not None]


def _is_from_executor(future: Any) -> bool:
    """Whether a future stands for a job in a thread or process pool, as `run_in_executor` makes them."""
    callbacks = getattr(future, "_callbacks", None) or ()
    return any(getattr(callback, "__name__", "") == "_call_check_cancel" for callback, _ in callbacks)


def _waiting_tasks(loop: Any, base: Stack, reader: _StackReader) -> list[Stack]:
    """The stacks of the `await`s that an event loop is waiting for.

    They are those of tasks in the user's own code. A task that waits for another such task, or for
    a pool, is left out, since that work is recorded where it is done.
    """
    frames_of = {task: _suspended_frames(task.get_coro()) for task in sys.modules["asyncio.tasks"].all_tasks(loop)}
    own_tasks: dict[Any, Stack] = {}
    for task, frames in frames_of.items():
        stack = reader.stack_of(frames)
        if any(place.function.is_own for place in stack):
            own_tasks[task] = stack

    def waits_for_recorded_work(task: Any) -> bool:
        for place in own_tasks[task]:
            if place.function.role is _JOIN:
                return True
            if place.function.is_own:
                break
        seen = {task}
        unvisited = [task]
        while unvisited:
            future = unvisited.pop()
            for awaited in _awaited_futures(future, frames_of.get(future, [])):
                if awaited in own_tasks or _is_from_executor(awaited):
                    return True
                if awaited not in seen:
                    seen.add(awaited)
                    unvisited.append(awaited)
        return False

    stacks = []
    for task, stack in own_tasks.items():
        if waits_for_recorded_work(task):
            continue
        frames = frames_of[task]
        if reader.root in frames:
            stacks.append(reader.stack_of(frames[frames.index(reader.root) :]))
        else:
            stacks.append(stack + base)
    return stacks


# The main thread's timer


class _Linux:
    """System calls that Python has no function for."""

    # By processor, the numbers of timer_create, timer_settime, timer_delete and sched_setattr.
    _NUMBERS = {"x86_64": (222, 223, 226, 314), "aarch64": (107, 110, 111, 274)}

    def __init__(self, numbers: tuple[int, int, int, int]) -> None:
        import ctypes

        self._timer_create, self._timer_settime, self._timer_delete, self._sched_setattr = numbers
        self._syscall = ctypes.PyDLL(None).syscall
        self._int = ctypes.c_int32
        self._long = ctypes.c_int64

    @classmethod
    def find(cls) -> _Linux | None:
        if sys.platform == "linux" and sys.maxsize > 2**32 and os.uname().machine in cls._NUMBERS:
            try:
                return cls(cls._NUMBERS[os.uname().machine])
            except (ImportError, OSError, AttributeError):
                pass
        return None

    def kernel_tick(self) -> int:
        """CPU timers go off only at the kernel's ticks, which also advance its coarse clock."""
        coarse_clock = 6
        seconds = 0.0
        if sys.platform == "linux":
            seconds = time.clock_getres(coarse_clock)
        return round(seconds * _SECOND)

    def new_cpu_timer(self, signal: int) -> int | None:
        """A timer that signals the calling thread, by that thread's CPU time. No child or `exec` inherits it."""
        thread_cpu_clock, signal_one_thread = 3, 4
        event = (self._int * 16)(0, 0, signal, signal_one_thread, _Real.native_thread_id())
        timer = (self._int * 1)()
        return None if self._syscall(self._timer_create, thread_cpu_clock, event, timer) else int(timer[0])

    def set_timer(self, timer: int, period: int) -> None:
        self._syscall(self._timer_settime, timer, 0, (self._long * 4)(0, period, 0, period), None)

    def delete_timer(self, timer: int) -> None:
        self._syscall(self._timer_delete, timer)

    def ask_for_prompt_wakeups(self) -> None:
        """Since Linux 6.12, a thread with a short time slice need not wait for a busy thread's slice to end."""
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            size, nice, time_slice = 48, os.getpriority(os.PRIO_PROCESS, 0), 100_000
            self._syscall(self._sched_setattr, 0, (self._int * 12)(size, 0, 0, 0, nice, 0, time_slice), 0)


class _MainThreadTimer:
    """Has the main thread note its own stack, at each tick of the kernel that finds it running.

    The signal is SIGURG, which few programs use, and which does nothing if a program resets its handler.
    """

    def __init__(self, linux: _Linux, root: FrameType | None, current_test: Callable[[], Labels]) -> None:
        # Stacks, each with its test and the CPU time that it stands for.
        self.samples: list[tuple[Stack, Labels, int]] = []
        self.is_armed = False
        self.period = max(linux.kernel_tick(), _TICK)
        self._linux = linux
        self._current_test = current_test
        self._reader = _StackReader(root)
        self._timer: int | None = None
        self._last_cpu_time = self._cpu_time_at_tick = _Real.own_cpu_time()
        self._last_cost = 0

    def start(self) -> None:
        if _signal.getsignal(_signal.SIGURG) != _signal.SIG_DFL:
            return
        try:
            _signal.signal(_signal.SIGURG, self._handle)
        except ValueError:
            # This is not the main thread.
            return
        _signal.siginterrupt(_signal.SIGURG, False)
        self._timer = self._linux.new_cpu_timer(_signal.SIGURG)
        wakeup_fd = _signal.set_wakeup_fd(-1)
        _signal.set_wakeup_fd(wakeup_fd)
        self.arm(wakeup_fd == -1)

    def arm(self, is_armed: bool) -> None:
        if self._timer is not None:
            self.is_armed = is_armed
            self._linux.set_timer(self._timer, _TICK if is_armed else 0)

    def has_signal(self) -> bool:
        return bool(_signal.getsignal(_signal.SIGURG) == self._handle)

    def stop(self, is_forked_child: bool = False) -> None:
        if self._timer is not None and not is_forked_child:
            self._linux.delete_timer(self._timer)
        self._timer = None
        self.is_armed = False
        if self.has_signal():
            try:
                _signal.signal(_signal.SIGURG, _signal.SIG_DFL)
            except ValueError:
                # Only the main thread may do that. Without the timer, the handler does no harm.
                pass

    def _handle(self, signal: int, frame: FrameType | None) -> None:
        try:
            cpu_time = _Real.own_cpu_time()
            used = cpu_time - self._last_cpu_time
            if frame is None or used < self._last_cost * _GAP_PER_COST or not self.is_armed:
                return
            self._reader.limit_caches()
            # Python puts this off until a long call returns, which then stands for every tick that it took.
            # The kernel ticks at whole multiples of its period.
            cpu_time_at_tick = cpu_time - _Real.now() % self.period
            ticks = max(int((cpu_time_at_tick - self._cpu_time_at_tick) / self.period + 0.1), 1)
            self._cpu_time_at_tick = cpu_time_at_tick
            stack = _without_entry(self._reader.stack(frame), used)
            self.samples.append((stack, self._current_test(), ticks * self.period))
            self._last_cpu_time = cpu_time
            self._last_cost = min(_Real.own_cpu_time() - cpu_time, 2 * self._last_cost + 10_000)
        except (RecursionError, MemoryError):
            # Any other exception comes from a signal handler of the program's, and must go on.
            pass


# Sampling time


class _Thread:
    """A thread of the program, and what the latest sample found it doing."""

    def __init__(self, native_id: int | None, test: Labels) -> None:
        self.native_id = native_id
        # The labels of the test that it was started in.
        self.test = test
        self.is_older_than_recording = False
        # Its name and id, and the same with the labels of the running test.
        self.own_labels: Labels = ()
        self.labels: Labels = ()
        self.stack: Stack = ()
        # The stacks of the tasks that its event loop waits for. None if it is in no such wait.
        self.tasks: list[Stack] | None = None
        # The process that it waits for, if it is in `subprocess`.
        self.awaited_pid: int | None = None
        self.has_moved = False
        self.is_running = False
        self.cpu_clock = 0
        # Time that is yet to be put on a stack, and the last stack that it was found running in.
        self.uncharged_wall = 0
        self.uncharged_cpu = 0
        self.last_running: Stack = ()


class _TimeSampler:
    """Records the events `wall` and `cpu`."""

    # How long a thread is watched to tell whether it is running, and the CPU time that shows it is.
    _PROBE_SECONDS = 100e-6
    _PROBE_CPU_TIME = 40_000
    # The range of the shortened switch interval, in seconds, and the CPU time that a wait for the GIL may take.
    _SHORTEST_INTERVAL = 20e-6
    _LONGEST_INTERVAL = 400e-6
    _MOST_COST_OF_WAITING = 150_000
    # With this much running time and no sample from its timer, the main thread is charged as any other.
    _TIMER_SILENCE = 50 * _MILLISECOND

    def __init__(self, recorder: Recorder, root: FrameType | None, timer: _MainThreadTimer | None) -> None:
        self._recorder = recorder
        self._timer = timer
        self._reader = _StackReader(root)
        self._sources = _Sources()
        self._pprof = _Pprof(["wall", "cpu"], "nanoseconds", self._describe, period=_TICK)
        self._costs: Costs = {}
        self._has_wall_time = False
        self._idle = _Place(_Function("(idle)", "~", 0), 0)
        self._too_short = _Place(_Function("(too short to sample)", "~", 0), 0)
        self._cpu_time = _new_cpu_clock()
        self._starter = (_Real.thread_ident(), _Real.native_thread_id())
        self._threads: dict[tuple[int, int | None], _Thread] = {}
        for ident in sys._current_frames():
            thread = self._thread(ident, ())
            thread.is_older_than_recording = ident != self._starter[0]
            thread.cpu_clock = self._read_clock(thread) or 0

        self._ran_last: set[_Thread] = set()
        # Moving averages: how often several threads ran between samples, and the CPU time of a sample.
        self._contention = 0.0
        self._sample_cost = 0.0
        self._own_cpu_time = 0
        self._short_interval = self._SHORTEST_INTERVAL
        self._random = os.getpid()
        self._started = self._last_sample = self._last_write = self._slot_end = _Real.now()
        self._slot_length = self._due = 0
        self._next_slot()

    def seconds_to_next(self) -> float:
        return max(self._due - _Real.now(), 0) / _SECOND

    def switch_interval(self) -> float:
        """Threads that compete for the GIL would run differently with a shorter interval than the program's."""
        return _Hooks.switch_interval if self._is_contended() else self._short_interval

    def _is_contended(self) -> bool:
        return self._contention > 0.5

    def _adapt_interval(self, cost_of_waiting: int) -> None:
        """The sampler wakes once in every interval of a long call that holds the GIL, which slows the call."""
        if cost_of_waiting > self._MOST_COST_OF_WAITING:
            self._short_interval = min(self._short_interval * 2, self._LONGEST_INTERVAL)
        else:
            self._short_interval = max(self._short_interval * 0.9, self._SHORTEST_INTERVAL)

    def sample(self) -> None:
        now = _Real.now()
        lateness = now - self._due
        # A long call that holds the GIL makes the sample late. It gets every slot that came due meanwhile.
        wall = 0
        while self._due <= now:
            wall += self._slot_length
            self._next_slot()
        if not wall:
            return

        cpu_time_before = _Real.own_cpu_time()
        self._adapt_interval(cpu_time_before - self._own_cpu_time)
        test = self._recorder.test
        threads = self._read_stacks(test, lateness)
        self._find_running(threads, now - self._last_sample)
        self._share_wall(threads, wall, test)
        for thread in threads:
            if thread is self._threads.get(self._starter) and self._charge_timer_samples(thread):
                continue
            if thread.is_running:
                thread.last_running = thread.stack
                self._charge_rest(thread)

        # A process that is killed loses at most a fiftieth of its recording, and at most a second.
        if now - self._last_write >= min((now - self._started) // 50, _SECOND):
            self._last_write = now
            self._write()
        self._own_cpu_time = _Real.own_cpu_time()
        self._sample_cost += (self._own_cpu_time - cpu_time_before - self._sample_cost) / 32
        self._last_sample = _Real.now()

    def finish(self) -> None:
        for thread in self._threads.values():
            if thread is self._threads.get(self._starter):
                self._charge_timer_samples(thread)
            self._charge_rest(thread)
        if self._recorder.is_block and not self._has_wall_time:
            self._charge((self._too_short,), (), _Real.now() - self._started)
        if self._recorder.has_run_tests:
            self._note_own_modules()
        self._write()

    def _note_own_modules(self) -> None:
        """Gives each own module a nanosecond, since a comparison of suites must know which ones both sides load."""
        starter = self._threads.get(self._starter)
        for name, module in list(sys.modules.items()):
            # Looking into a module of another type might load it.
            file = vars(module).get("__file__") if type(module) is type(sys) else None
            if isinstance(file, str) and _Function("<module>", file, 1).is_own:
                mark = _Place(_Function(f"(loaded {name})", "~", 0), 0)
                self._charge((mark, self._too_short), starter.own_labels if starter else (), 1)

    def _next_slot(self) -> None:
        """Time is cut into slots, and each is sampled at a random moment, so as not to beat with the program."""
        self._slot_length = (1 + int(self._sample_cost * _GAP_PER_COST) // _TICK) * _TICK
        self._random = (self._random * 1664525 + 1013904223) % 2**32
        self._due = self._slot_end + self._slot_length * self._random // 2**32
        self._slot_end += self._slot_length

    def _thread(self, ident: int, test: Labels) -> _Thread:
        known = getattr(sys.modules.get("threading"), "_active", {}).get(ident)
        is_starter = ident == self._starter[0]
        native_id = self._starter[1] if is_starter else getattr(known, "native_id", None) or _native_id_of(ident)
        if (ident, native_id) not in self._threads:
            self._threads[ident, native_id] = _Thread(native_id, test)
        thread = self._threads[ident, native_id]
        name = getattr(known, "name", "MainThread" if is_starter else "Thread")
        thread.own_labels = (("thread", str(name)), ("thread_id", str(native_id or ident)))
        labels = (*thread.own_labels, *test)
        if labels != thread.labels:
            # No time is carried from one test to the next.
            self._charge_rest(thread)
            thread.last_running = ()
            thread.labels = labels
        return thread

    def _read_stacks(self, test: Labels, lateness: int) -> list[_Thread]:
        # Nothing here gives up the GIL, so the other threads stand still. A collection would run
        # the program's finalizers in this thread, and some versions deadlock in `_current_frames`.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            self._reader.limit_caches()
            frames = sys._current_frames()
            del frames[_Real.thread_ident()]
            threads = [self._read_stack(ident, frame, test, lateness) for ident, frame in frames.items()]
        finally:
            if was_collecting:
                gc.enable()
        if len(threads) < len(self._threads):
            alive = set(threads)
            for key in [key for key, thread in self._threads.items() if thread not in alive]:
                self._charge_rest(self._threads.pop(key))
        return [thread for thread in threads if thread.stack]

    def _read_stack(self, ident: int, frame: FrameType, test: Labels, lateness: int) -> _Thread:
        thread = self._thread(ident, test)
        stack = self._reader.stack(frame)
        # While threads compete for the GIL, every sample is late.
        thread.has_moved = stack != thread.stack
        thread.stack = stack = stack if self._is_contended() else _without_entry(stack, lateness)
        thread.tasks = thread.awaited_pid = None
        if not stack or stack[0].function.is_own:
            return thread
        loop = _waiting_loop(frame, stack, self._reader)
        if loop is not None:
            try:
                thread.tasks = _waiting_tasks(*loop, self._reader)
            except (AttributeError, KeyError, RuntimeError, TypeError):
                # This reads asyncio's private fields, which another kind of loop or task may lack.
                thread.tasks = []
        elif _waiting_role(stack) is _SUBPROCESS:
            thread.awaited_pid = getattr(_local_of(frame, _SUBPROCESS, self._reader, "self"), "pid", None)
        return thread

    def _read_clock(self, thread: _Thread) -> int | None:
        return None if thread.native_id is None else self._cpu_time(thread.native_id)

    def _find_running(self, threads: list[_Thread], elapsed: int) -> None:
        """Reads the CPU clocks, and finds which threads are running and which are blocked."""
        ran = set()
        doubtful = []
        for thread in threads:
            may_block = thread.stack[0].function.may_block
            clock = self._read_clock(thread)
            if clock is None:
                # A loop may be found at the same place each time. In a library, that is more likely a wait.
                thread.is_running = not may_block and (thread.has_moved or thread.stack[0].function.is_own)
                used = int(thread.is_running)
            else:
                used = max(clock - thread.cpu_clock, 0)
                thread.cpu_clock = clock
                thread.uncharged_cpu += used
                thread.is_running = used > 0
                if used and _HAS_FINE_CLOCKS and (may_block or used < 0.9 * elapsed):
                    doubtful.append(thread)
            if used:
                ran.add(thread)
        self._contention += ((len(ran | self._ran_last) > 1) - self._contention) / 8
        self._ran_last = ran

        # A thread that ran for only part of the time may be asleep now. Its CPU time is not the sleep's.
        if doubtful:
            start = _Real.now()
            self._recorder.without_gil(_Real.sleep, self._PROBE_SECONDS)
            # Where threads compete for the GIL, this takes long enough for a sleeper to wake for a moment.
            least = max(self._PROBE_CPU_TIME, (_Real.now() - start) // 10)
            for thread in doubtful:
                thread.is_running = (self._read_clock(thread) or 0) - thread.cpu_clock >= least

    def _charge(self, stack: Stack, labels: Labels, wall: int, cpu: int = 0) -> None:
        if stack and (wall or cpu):
            costs = self._costs.setdefault((stack, labels), [0, 0])
            self._has_wall_time |= wall > 0
            costs[0] += wall
            costs[1] += cpu

    def _charge_running(self, thread: _Thread, stack: Stack, labels: Labels, wall: int, cpu: int) -> None:
        wall, cpu = max(wall, 0), max(cpu, 0)
        self._charge(stack, labels, wall, cpu)
        thread.uncharged_wall -= wall
        thread.uncharged_cpu -= cpu

    def _charge_rest(self, thread: _Thread) -> None:
        # A thread that was there before, and was never found running, stays out of the recording.
        stack = thread.last_running or (() if thread.is_older_than_recording else thread.stack)
        self._charge_running(thread, stack, thread.labels, thread.uncharged_wall, thread.uncharged_cpu)

    def _charge_timer_samples(self, thread: _Thread) -> bool:
        """Puts the main thread's running time on the stacks that its timer found. False if that is not working."""
        timer = self._timer
        if timer is None:
            return False
        while timer.samples:
            stack, test, cpu = timer.samples.pop(0)
            if not stack:
                continue
            labels = (*thread.own_labels, *test)
            if labels == thread.labels:
                thread.last_running = stack
            cpu = min(cpu, max(thread.uncharged_cpu, 0) + timer.period)
            # A quarter of what the clocks show beyond that keeps the totals true. All of it would
            # give a long call the time before it, too.
            wall = cpu + (thread.uncharged_wall - cpu) // 4
            self._charge_running(thread, stack, labels, wall, cpu + (thread.uncharged_cpu - cpu) // 4)
        if timer.is_armed and not timer.has_signal():
            timer.stop()
        return timer.is_armed and max(thread.uncharged_wall, thread.uncharged_cpu) < self._TIMER_SILENCE

    def _share_wall(self, threads: list[_Thread], wall: int, test: Labels) -> None:
        """Charges the threads that wait. A running thread's time is charged along with its CPU time."""
        starter = self._threads.get(self._starter)
        busy: dict[_Thread, list[Stack]] = {}
        idle = []
        for thread in threads:
            if test and thread.test != test and thread is not starter and not thread.is_running:
                # What an earlier test or a fixture left waiting is no part of this test.
                continue
            if thread.tasks:
                busy[thread] = thread.tasks
            elif not self._is_idle(thread, thread is starter):
                busy[thread] = [thread.stack]
            elif not thread.is_older_than_recording:
                idle.append(thread)

        # A block or a test may wait for a process that is not recorded. Then the wait is all there is to show.
        is_part_of_program = test or self._recorder.is_block
        if is_part_of_program and not busy and starter in idle and not self._recorder.has_recorded_child():
            idle.remove(starter)
            busy[starter] = [starter.stack]
        if test and busy:
            # The threads of a test share its time, so that its total is its duration.
            wall //= len(busy)
            idle = []

        for thread, stacks in busy.items():
            if thread.is_running and not thread.tasks:
                thread.uncharged_wall += wall
                continue
            for stack in stacks:
                self._charge(stack, thread.labels, wall // len(stacks))
        for thread in idle:
            self._charge((self._idle, *thread.stack), thread.labels, wall)

    def _is_idle(self, thread: _Thread, is_starter: bool) -> bool:
        """Whether a thread is in a wait that no function of the program asked for."""
        innermost = thread.stack[0]
        if thread.tasks is not None:
            return True
        if thread.is_running:
            return False
        if thread.awaited_pid is not None:
            return self._recorder.has_recorded_child(thread.awaited_pid)
        if _waiting_role(thread.stack) is _JOIN:
            return True
        if not _is_asked_for(thread.stack):
            # On a busy machine, a thread that has work to do is often not running either.
            return innermost.function.may_block or not is_starter
        if innermost.waits_for_child is None:
            line = self._sources.line(innermost.function.file, innermost.line) if innermost.function.may_block else ""
            innermost.waits_for_child = "os.wait" in line or "os.system(" in line
        return innermost.waits_for_child and self._recorder.has_recorded_child()

    def _describe(self, function: _Function) -> tuple[str, str]:
        name = function.name
        if sys.version_info < (3, 11) and name != "<module>":
            scope, _ = self._sources.scope(function.file, function.line)
            name = f"{scope}.{name}" if scope else name
        return name, self._recorder.file_names.get(function.file, function.file)

    def _write(self) -> None:
        # Each test gets a nanosecond, since a comparison must know of one that ran between two samples.
        starter = self._threads.get(self._starter)
        thread_labels = starter.own_labels if starter else ()
        while self._recorder.new_tests:
            self._charge((self._too_short,), (*thread_labels, *self._recorder.new_tests.pop()), 1)
        if self._costs:
            self._recorder.without_gil(self._append)

    def _append(self) -> None:
        self._pprof.add_samples(self._costs)
        self._costs.clear()
        try:
            _write(self._recorder.path + ".pb", "a", bytes(self._pprof.output))
        except OSError as error:
            # The program has used up its descriptors for now, so this waits for the next write.
            if error.errno in (errno.EMFILE, errno.ENFILE):
                return
            raise
        self._pprof.output.clear()


# Sampling memory


class _MemorySampler:
    """Records the bytes in use by the stack that allocated them: `peak` at their most, and `live` at the end.

    tracemalloc traces this code too, which makes it many times slower. So while the program runs,
    only an excerpt of each new peak is written, in case the process is killed. The whole peak is
    written at the end, when tracing is off.
    """

    _DEPTH = 128
    # A snapshot costs as much as the memory is large, so a new one waits until that has grown by a tenth.
    _GROWTH = 1.1
    # An excerpt has this many of the largest blocks, and as many of the others.
    _EXCERPT = 50

    def __init__(self, recorder: Recorder) -> None:
        # The module `tracemalloc` would import pickle and a dozen more.
        self._tracemalloc = __import__("_tracemalloc")
        self._recorder = recorder
        self._scopes: dict[tuple[str, int], tuple[str, int]] = {}
        self._peak: list[Block] = []
        # The bytes at the latest snapshot, and those of the peak without the sampler's own.
        self._traced_size = 0
        self._peak_size = 0
        # A forked child would count its parent's memory again.
        self._tracemalloc.clear_traces()
        self._tracemalloc.start(self._DEPTH)

    def seconds_to_next(self) -> float:
        return 0.005

    def switch_interval(self) -> float:
        return _Hooks.switch_interval

    def sample(self) -> None:
        size, _ = self._tracemalloc.get_traced_memory()
        if size <= self._traced_size * self._GROWTH:
            return
        self._traced_size = size
        blocks = self._tracemalloc._get_traces()
        excerpt = _bytes_by_traceback(self._excerpt(blocks))
        # The sampler's own tables are traced too, so the program may not have grown.
        if sum(excerpt.values()) > self._peak_size:
            self._peak, self._peak_size = blocks, sum(excerpt.values())
            self._write(excerpt, {})

    def finish(self) -> None:
        blocks = self._tracemalloc._get_traces()
        self._tracemalloc.stop()
        peak, live = _bytes_by_traceback(self._peak), _bytes_by_traceback(blocks)
        self._write(peak if sum(peak.values()) > sum(live.values()) else live, live)

    def _excerpt(self, blocks: list[Block]) -> list[Block]:
        """The largest blocks, and every so many of the others, each enlarged to stand for its neighbours."""
        blocks.sort(key=lambda block: block[1], reverse=True)
        step = max(len(blocks) // self._EXCERPT - 1, 1)
        others = blocks[self._EXCERPT + step // 2 :: step]
        return blocks[: self._EXCERPT] + [(domain, size * step, stack, depth) for domain, size, stack, depth in others]

    def _write(self, peak: dict[Traceback, int], live: dict[Traceback, int]) -> None:
        sources = _Sources()
        functions: dict[tuple[str, str, int], _Function] = {}
        places: dict[tuple[str, int], _Place] = {}
        # In this order, each source file is read once.
        for file, line in sorted(set().union(*peak, *live)):
            if file != __file__:
                name, first_line = self._function_at(file, line, sources)
                function = functions.setdefault((name, file, first_line), _Function(name, file, first_line))
                places[file, line] = _Place(function, line)

        costs: Costs = {}
        for event, snapshot in enumerate([peak, live]):
            for traceback, size in snapshot.items():
                stack = tuple([places[frame] for frame in traceback if frame in places])
                costs.setdefault((stack, ()), [0, 0])[event] += size
        if costs:
            pprof = _Pprof(["peak", "live"], "bytes", lambda function: (function.name, function.file))
            pprof.add_samples(costs)
            _write(self._recorder.path + ".part", "w", bytes(pprof.output))
            _Real.replace(self._recorder.path + ".part", self._recorder.path + ".pb")

    def _function_at(self, file: str, line: int, sources: _Sources) -> tuple[str, int]:
        """tracemalloc keeps only files and lines, so the name and first line come from the source."""
        if (file, line) not in self._scopes:
            source = file
            if file.startswith("<frozen "):
                source = _STANDARD_FOLDER + file[len("<frozen ") : -1].replace(".", os.sep) + ".py"
            scope, first_line = sources.scope(source, line)
            self._scopes[file, line] = (scope.removesuffix(".<locals>"), first_line) if scope else ("<module>", 1)
        return self._scopes[file, line]


def _bytes_by_traceback(blocks: list[Block]) -> dict[Traceback, int]:
    """Adds up the blocks that the program allocated, and leaves out those of the sampler."""
    # Equal tracebacks are one object, whose id is much quicker to hash.
    sizes: dict[int, int] = {}
    tracebacks: dict[int, Traceback] = {}
    for _, size, traceback, _ in blocks:
        sizes[id(traceback)] = sizes.get(id(traceback), 0) + size
        tracebacks[id(traceback)] = traceback
    totals: dict[Traceback, int] = {}
    for key, traceback in tracebacks.items():
        if traceback and traceback[0][0] != __file__:
            totals[traceback] = totals.get(traceback, 0) + sizes[key]
    return totals


# The recorder


class Recorder:
    """Records this process into a file `PID-N.pb` of a folder, from `start` until `stop` or the end of the process.

    A block is a part of a program, such as a `with` statement or a session of pytest. Its stacks start
    at `root`, if that is given. With `follows_forks`, a forked child records itself into the same folder.
    """

    def __init__(
        self,
        folder: str,
        *,
        is_block: bool = False,
        root: FrameType | None = None,
        follows_forks: bool = True,
        memory: bool = False,
    ) -> None:
        self.folder = folder
        self.path = f"{folder}/{os.getpid()}-{_Real.now()}"
        self.is_block = is_block
        self.follows_forks = follows_forks
        self.memory = memory
        # The labels of the running test, and of those that began since the last sample.
        self.test: Labels = ()
        self.new_tests: list[Labels] = []
        self.has_run_tests = False
        # Names to write in place of those of files, such as a notebook's cells.
        self.file_names: dict[str, str] = {}
        self._pid = os.getpid()
        # While this file exists, the parent process knows that its wait for this one is idle.
        self._marker = f"{folder}/running/{self._pid}-{os.getppid()}"
        self._linux = None if memory else _Linux.find()
        self.timer = None if self._linux is None else _MainThreadTimer(self._linux, root, lambda: self.test)
        self._sampler = _MemorySampler(self) if memory else _TimeSampler(self, root, self.timer)
        self._has_failed = False
        self._thread_id: int | None = None
        self._must_stop = _Real.new_lock()
        self._is_sampling = _Real.new_lock()

    def start(self) -> None:
        if not getattr(sys, "_is_gil_enabled", lambda: True)():
            self._warn("Python without the GIL cannot be sampled safely; set PYTHON_GIL=1 to record it")
            return
        if not self.is_block:
            os.makedirs(f"{self.folder}/running", exist_ok=True)
            _write(self._marker, "w", b"")
        with _Hooks.lock:
            if self.timer is not None:
                self.timer.start()
            _Hooks.add(self)
            self.resume()

    def stop(self) -> None:
        with _Hooks.lock:
            if self not in _Hooks.recorders:
                return
            self.pause()
            if self.timer is not None:
                self.timer.stop()
            if not self._has_failed:
                self._guarded(self._sampler.finish)
            _Hooks.remove(self)
        try:
            os.remove(self._marker)
        except OSError:
            pass

    def resume(self) -> None:
        if self._has_failed or not self._is_sampling.acquire(False):
            return
        self._must_stop.acquire(False)
        self._set_switch_interval()
        try:
            _Real.start_thread(self._run, ())
        except RuntimeError:
            # Python is shutting down, or the process may have no more threads.
            self._is_sampling.release()

    def pause(self) -> None:
        """Ends the sampler's thread."""
        if self._must_stop.locked():
            self._must_stop.release()
        with self._is_sampling:
            pass

    def wait_until_thread_is_gone(self) -> None:
        """The system counts a thread for a moment after its Python code has ended."""
        if sys.platform != "linux":
            _Real.sleep(0.001)
        for _ in range(1000):
            if not _Real.access(f"/proc/self/task/{self._thread_id}", os.F_OK):
                break
            _Real.sleep(0.0001)

    def set_test(self, labels: Labels) -> None:
        """Gives these labels to the samples from now on."""
        if labels != self.test and labels and not self._has_failed and not self.memory:
            self.new_tests.append(labels)
            self.has_run_tests = True
        self.test = labels

    def has_recorded_child(self, pid: int | None = None) -> bool:
        """Whether a child, or the one with this id, is being recorded, or is a wrapper around one that is."""
        try:
            markers = [name.split("-") for name in _Real.list_folder(f"{self.folder}/running")]
        except OSError:
            return False
        if pid is None:
            return any(parent == str(self._pid) for _, parent in markers)
        return any(str(pid) in marker for marker in markers)

    def without_gil(self, action: Callable[..., None], *arguments: float) -> None:
        """Does something that gives up the GIL, and gets the GIL back without delay."""
        self._set_switch_interval()
        action(*arguments)
        _Real.set_switch_interval(_Hooks.switch_interval)

    def _set_switch_interval(self) -> None:
        _Real.set_switch_interval(self._sampler.switch_interval())

    def _run(self) -> None:
        try:
            self._thread_id = _Real.native_thread_id()
            self._guarded(self._sample_until_stopped)
        finally:
            _Real.set_switch_interval(_Hooks.switch_interval)
            self._is_sampling.release()

    def _sample_until_stopped(self) -> None:
        if hasattr(_signal, "pthread_sigmask"):
            # Signals must reach the program's threads, to end their waits.
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        if self._linux is not None:
            self._linux.ask_for_prompt_wakeups()
        while True:
            self._set_switch_interval()
            if self._must_stop.acquire(True, self._sampler.seconds_to_next()):
                return
            _Real.set_switch_interval(_Hooks.switch_interval)
            self._sampler.sample()

    def _guarded(self, action: Callable[[], None]) -> None:
        """A failure of the sampler ends the recording, and never the program."""
        try:
            action()
        except Exception as error:
            self._has_failed = True
            if self.timer is not None:
                self.timer.stop()
            self._warn(f"the recording of Python process {self._pid} ended early ({error!r})")

    def _warn(self, message: str) -> None:
        """The program's streams are its own, so whoever reads the recording shows this."""
        try:
            _write(f"{self.folder}/{self._pid}.txt", "w", message.encode("utf-8", "backslashreplace"))
        except OSError:
            # The folder is gone when this process has outlived the recording.
            pass


class _Hooks:
    """What is changed in the process while anything records it."""

    lock = _thread.RLock()
    recorders: list[Recorder] = []
    # The switch interval that the program has chosen.
    switch_interval = 0.0
    _replaced: list[tuple[Any, str, Any, Any]] = []
    _is_registered = False

    @classmethod
    def add(cls, recorder: Recorder) -> None:
        if not cls._is_registered:
            cls._is_registered = True
            atexit.register(cls._stop_all)
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=cls._forget_parent)
        if not cls.recorders:
            cls.switch_interval = sys.getswitchinterval()
            cls._replace(sys, "getswitchinterval", cls._get_switch_interval)
            cls._replace(sys, "setswitchinterval", cls._set_switch_interval)
            for module in ("signal", "_signal"):
                cls._replace(sys.modules.get(module), "set_wakeup_fd", cls._set_wakeup_fd)
            if not recorder.is_block:
                cls._replace(os, "putenv", cls._change_variable)
                cls._replace(os, "unsetenv", cls._change_variable)
            cls._replace(os, "_exit", cls._exit)
            cls._replace(os, "fork", cls._fork)
            cls._replace(os, "forkpty", cls._fork)
        cls.recorders.append(recorder)

    @classmethod
    def remove(cls, recorder: Recorder) -> None:
        cls.recorders.remove(recorder)
        if not cls.recorders:
            cls._restore()

    @classmethod
    def _replace(cls, module: Any, name: str, hook: Callable[..., Any]) -> None:
        original = getattr(module, name, None)
        if original is None:
            return

        def replacement(*arguments: Any, **keywords: Any) -> Any:
            return hook(original, *arguments, **keywords)

        # With the original's names, it can be pickled as the original can.
        replacement.__module__ = module.__name__
        replacement.__name__ = replacement.__qualname__ = name
        setattr(module, name, replacement)
        cls._replaced.append((module, name, original, replacement))

    @classmethod
    def _restore(cls) -> None:
        for module, name, original, replacement in cls._replaced:
            if getattr(module, name, None) is replacement:
                setattr(module, name, original)
        cls._replaced = []
        _Real.set_switch_interval(cls.switch_interval)

    @classmethod
    def _get_switch_interval(cls, original: Callable[[], float]) -> float:
        return cls.switch_interval if cls.recorders else original()

    @classmethod
    def _set_switch_interval(cls, original: Callable[[float], None], interval: float) -> None:
        original(interval)
        cls.switch_interval = interval

    @classmethod
    def _set_wakeup_fd(cls, original: Callable[..., int], fd: int, **options: bool) -> int:
        """Every signal is written to this descriptor, so the timer rests while the program has one."""
        previous = original(fd, **options)
        for recorder in cls.recorders:
            if recorder.timer is not None:
                recorder.timer.arm(fd == -1)
        return previous

    @classmethod
    def _change_variable(cls, original: Callable[..., None], name: str | bytes, *value: str | bytes) -> None:
        """pytest announces each test in a variable, as `NODE_ID (call)`, so labels need no plugin."""
        original(name, *value)
        if os.fsdecode(name) == "PYTEST_CURRENT_TEST":
            node_id = os.fsdecode(value[0]).rpartition(" ")[0] if value else ""
            for recorder in cls.recorders:
                if not recorder.is_block:
                    recorder.set_test((("test", node_id),) if node_id else ())

    @classmethod
    def _stop_all(cls) -> None:
        for recorder in cls.recorders[:]:
            recorder.stop()

    @classmethod
    def _exit(cls, original: Callable[[int], NoReturn], status: int) -> NoReturn:
        try:
            cls._stop_all()
        finally:
            original(status)

    @classmethod
    def _fork(cls, original: Callable[[], Any]) -> Any:
        """Forks with no sampler running, since Python warns of a fork in a process with threads."""
        parent = os.getpid()
        with cls.lock:
            recorders = cls.recorders[:]
            try:
                for recorder in recorders:
                    recorder.pause()
                    recorder.wait_until_thread_is_gone()
                result = original()
            finally:
                if os.getpid() == parent:
                    for recorder in recorders:
                        recorder.resume()
        if os.getpid() != parent:
            for recorder in recorders:
                if recorder.follows_forks:
                    _record_process(recorder.folder, recorder.memory, parent=recorder)
        return result

    @classmethod
    def _forget_parent(cls) -> None:
        """Runs after every fork, also one that C code makes. The parent's samplers do not exist in the child."""
        cls.lock = _thread.RLock()
        for recorder in cls.recorders:
            if recorder.timer is not None:
                recorder.timer.stop(is_forked_child=True)
        if cls.recorders:
            cls.recorders = []
            cls._restore()


def _record_process(folder: str, memory: bool, parent: Recorder | None = None) -> None:
    """Records the rest of this process, unless the recording that it belongs to is over."""
    if not _Real.access(folder, os.W_OK):
        return
    try:
        recorder = Recorder(folder, memory=memory)
        if parent is not None:
            recorder.file_names = parent.file_names
        recorder.start()
    except OSError:
        pass


# sitecustomize


def _run_as_sitecustomize() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    sys.path_importer_cache.pop(folder, None)
    output = os.environ.get(OUTPUT_VARIABLE)
    # Where recordings are nested, each has a copy of this file on the path, and the variable is the innermost's.
    is_outer_copy = "__pconv_hidden__" in getattr(sys.setswitchinterval, "__globals__", {})
    is_main_interpreter = getattr(_thread, "_is_main_interpreter", lambda: True)()
    if output and is_main_interpreter and not is_outer_copy:
        _record_process(output, bool(os.environ.get(MEMORY_VARIABLE)))

    # The user's own sitecustomize takes this one's place. If there is none, `site` expects the ImportError.
    del sys.modules["sitecustomize"]
    __import__("sitecustomize")


if __name__ == "sitecustomize":
    _run_as_sitecustomize()
