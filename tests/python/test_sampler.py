"""The sampler as `pconv run` uses it: copied to sitecustomize.py, in a program that knows nothing of it."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from pconv import _binary, _sampler

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork or signals")


class Recording:
    def __init__(self, process, folder):
        self.process = process
        self.files = sorted(folder.glob("*.pb"))
        assert [note.read_text() for note in folder.glob("*.txt")] == []

    def report(self, *arguments):
        return json.loads(subprocess.check_output([_binary.path(), *arguments, *self.files, "-t", "json"]))

    def total(self, name, *flags):
        """Seconds or gigabytes in a function and its callees, without idle time."""
        functions = self.report("top", "--restrict=-1", *flags)["functions"]
        return sum(function["total"] for function in functions if function["name"] == name) / 1e9

    def first_own(self):
        # On a busy machine, the imports of a script can take longer than its work.
        return next(own for own in self.report("summary")["own"] if own["name"] != "<module>")


@pytest.fixture
def record(python, tmp_path):
    def run(source, *arguments, path=(), env=None):
        site, output = tmp_path / "site", tmp_path / "output"
        site.mkdir()
        output.mkdir()
        shutil.copy(_sampler.__file__, site / "sitecustomize.py")
        variables = {"PYTHONPATH": os.pathsep.join([str(site), *path]), "PCONV_PYTHON_OUTPUT": str(output)}
        return Recording(python(source, *arguments, env={**variables, **(env or {})}), output)

    return run


def test_names_are_qualified_and_lines_are_kept(record):
    recording = record("""\
        import functools, time
        class Shop:
            if True:
                @functools.lru_cache
                def order(self):
                    def wait():
                        time.sleep(0.3)
                    wait()
        Shop().order()
    """)
    first = recording.first_own()
    assert (first["name"], first["line"], first["hot_line"]["line"]) == ("Shop.order.<locals>.wait", 6, 7)
    assert {f["name"]: f["line"] for f in recording.report()["functions"]}["Shop.order"] == 4


def test_a_slow_membership_test_has_its_own_line(record):
    recording = record("""\
        def unique(names):
            seen = []
            for name in names:
                if name not in seen:
                    seen.append(name)
        unique([str(number) for number in range(7000)])
    """)
    assert recording.first_own()["hot_line"]["line"] == 4


def test_a_sleep_has_wall_time_and_no_cpu_time(record):
    recording = record("""
        import time, work
        def rest(): time.sleep(0.005)
        for _ in range(50):
            work.spin(0.005)
            rest()
    """)
    assert recording.total("rest") > 0.12
    assert recording.total("rest", "--event", "cpu") < 0.06
    assert 0.18 < recording.total("spin", "--event", "cpu") < 0.32


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the main thread sample itself")
def test_samples_do_not_gather_at_system_calls(record):
    recording = record("""
        import os, time
        def compute():
            for _ in range(2000): pass
        def ask(): os.getcwd()
        while time.thread_time() < 0.5:
            compute()
            ask()
    """)
    assert recording.total("compute", "--event", "cpu") > 2 * recording.total("ask", "--event", "cpu")


def test_waiting_for_threads_is_idle(record):
    recording = record("""
        import queue, threading, work
        from concurrent.futures import ThreadPoolExecutor
        def consume(jobs): jobs.get()
        threading.Thread(target=consume, args=[queue.Queue()], daemon=True).start()
        with ThreadPoolExecutor(2, "pool") as pool:
            list(pool.map(work.spin, [0.01, 0.3]))
    """)
    assert recording.first_own()["name"] == "spin"
    assert recording.total("consume") < 0.1
    summary = recording.report("summary")
    assert summary["idle"] > 2 * 0.25e9
    assert summary["threads"][0]["name"].startswith("pool")


@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn", "forkserver"])
def test_pools_are_followed_though_they_are_killed(record, method):
    recording = record(
        """
        import multiprocessing, sys, work
        def main():
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                pool.map(work.spin, [0.25, 0.25], 1)
        if __name__ == "__main__":
            main()
        """,
        method,
    )
    assert recording.first_own()["name"] == "spin"
    assert 0.35 < recording.total("spin", "--event", "cpu") < 0.6


def test_a_wait_for_a_child_is_idle_only_if_the_child_is_recorded(record):
    recording = record("""
        import subprocess, sys
        def recorded(): subprocess.run([sys.executable, "-c", "import work; work.spin(0.4)"])
        def isolated(): subprocess.run([sys.executable, "-I", "-c", "import time; time.sleep(0.3)"])
        recorded()
        isolated()
    """)
    assert recording.total("isolated") > 0.25
    assert recording.total("recorded") < recording.total("spin")
    assert recording.total("recorded", "--keep-idle") - recording.total("recorded") > 0.3


@on_unix
def test_a_bare_fork_gives_no_warning_and_is_followed(record):
    recording = record("""
        import os, warnings, work
        warnings.simplefilter("always")
        def wait(pid): os.waitpid(pid, 0)
        for _ in range(5):
            pid = os.fork()
            if pid == 0:
                work.spin(0.06)
                os._exit(0)
            wait(pid)
    """)
    assert recording.process.stderr == ""
    assert 0.2 < recording.total("spin", "--event", "cpu") < 0.4
    assert recording.total("wait") < recording.total("spin")


def test_a_task_pays_for_its_await(record):
    recording = record("""\
        import asyncio, time
        async def rows():
            await asyncio.sleep(0.4)
            yield 1
        async def fetch():
            async for _ in rows(): pass
        async def worker(jobs): await jobs.get()
        async def only_library(): await asyncio.gather(asyncio.sleep(0.15))
        def block(): time.sleep(0.15)
        async def offload(): await asyncio.get_running_loop().run_in_executor(None, block)
        async def supervise():
            await asyncio.wait([asyncio.ensure_future(asyncio.wait_for(fetch(), 60))])
        async def main():
            idle = asyncio.ensure_future(worker(asyncio.Queue()))
            await asyncio.gather(fetch(), supervise())
            await only_library()
            await offload()
        asyncio.run(main())
    """)
    first = recording.first_own()
    assert (first["name"], first["hot_line"]["line"]) == ("rows", 3)
    assert recording.total("fetch") > 0.3
    assert recording.total("only_library") > 0.1 and recording.total("block") > 0.1
    assert recording.total("worker") + recording.total("supervise") + recording.total("offload") < 0.1


def test_memory_is_recorded_at_its_peak_and_at_the_end(record):
    source = """\
        import time
        class Cache:
            def fill(self):
                return bytes(20_000_000)
        def spike():
            block = bytes(50_000_000)
            time.sleep(0.4)
        kept = Cache().fill()
        spike()
    """
    recording = record(source, env={"PCONV_PYTHON_MEMORY": "1"})
    first = recording.first_own()
    assert (first["name"], first["line"], first["hot_line"]["line"]) == ("spike", 5, 6)
    assert recording.total("spike") == pytest.approx(0.05, rel=0.01)
    assert recording.total("spike", "--event", "live") < 0.001
    assert recording.total("Cache.fill", "--event", "live") == pytest.approx(0.02, rel=0.01)


@on_unix
def test_a_process_that_is_killed_leaves_its_peak_of_memory(record):
    source = """\
        import os, signal, time
        def hoard():
            return [bytes(967) for _ in range(30_000)]
        kept = hoard()
        time.sleep(1.5)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    recording = record(source, env={"PCONV_PYTHON_MEMORY": "1"})
    # Each object takes 1,000 bytes, and the last snapshot is within a tenth of the peak.
    assert 0.026 < recording.total("hoard") < 0.032


BEHAVIOURS = {
    "surroundings": """
        import sys, threading, work
        work.spin(0.02)
        print(sys.path, "sitecustomize" in sys.modules, threading.active_count(), sys.getswitchinterval())
        sys.setswitchinterval(0.25)
        work.spin(0.02)
        print(sys.getswitchinterval())
        sys.exit(7)
    """,
    "traceback": """
        import work
        work.spin(0.02)
        raise ValueError("as it was")
    """,
    "timers": """
        import ctypes, signal, work
        fired = []
        for name in ["SIGALRM", "SIGPROF", "SIGVTALRM"]:
            signal.signal(getattr(signal, name), lambda number, frame: fired.append(number))
        timers = [signal.ITIMER_REAL, signal.ITIMER_PROF, signal.ITIMER_VIRTUAL]
        print([signal.getitimer(timer) for timer in timers], signal.getsignal(signal.SIGTERM))
        for timer in timers:
            signal.setitimer(timer, 0.01)
        while len(fired) < 3:
            work.spin(0.03)
        print(sorted(fired), [(work.spin(0.003), ctypes.CDLL(None).usleep(5000)) for _ in range(20)])
    """,
    "wakeup descriptor": """
        import select, signal, socket, work
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno())
        work.spin(0.05)
        print(select.select([reader], [], [], 0)[0] == [])
    """,
    "interrupt": """
        import signal, time
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3); time.sleep(60)
    """,
    "exec": """
        import os, sys, work
        work.spin(0.02)
        os.execv(sys.executable, [sys.executable, "-I", "-c", "print(sum(range(3_000_000)))"])
    """,
}


@on_unix
@pytest.mark.parametrize("name", BEHAVIOURS)
def test_the_program_behaves_as_without_it(record, python, name):
    plain = python(BEHAVIOURS[name])
    recorded = record(BEHAVIOURS[name]).process
    assert plain.stdout or plain.stderr
    assert (recorded.returncode, recorded.stdout, recorded.stderr) == (plain.returncode, plain.stdout, plain.stderr)


def test_the_users_sitecustomize_runs_and_no_variable_is_stored(record, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/sitecustomize.py").write_text("greeting = 'hello'")
    source = "import sitecustomize, work; work.spin(0.05); print(sitecustomize.greeting)"
    recording = record(source, path=[str(tmp_path / "mine")], env={"TOKEN": "opensesame"})
    assert (recording.process.stdout, recording.process.stderr) == ("hello\n", "")
    assert b"opensesame" not in recording.files[0].read_bytes()


def test_tests_are_labelled_without_the_plugin(record, tmp_path):
    (tmp_path / "test_it.py").write_text("import time\ndef test_slow(): time.sleep(0.2)")
    recording = record("import pytest; pytest.main(['test_it.py', '-p', 'no:xdist'])")
    assert recording.total("test_slow", "--label", "test=test_it.py::test_slow") > 0.15
