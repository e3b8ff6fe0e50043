//! The table of the functions in which runtimes and libraries wait, and what they wait for.
//!
//! A row names the function that knows why it waits, not the system call below it. So `select` is
//! idle time under an event loop, and the cost of a read under `subprocess.run`.

use std::sync::LazyLock;

use foldhash::HashMap;

use self::Part::{All, Alone, Calling, Itself};
use self::Reason::{Join, Loop, Pool, Signal};
use super::paths::path_parts;
use super::stand_ins::IDLE;
use crate::profile::cost::grown;
use crate::{Body, CallGraph, Cost, FunctionId, Header, Identity, Profile, Stacks, Unit};

/// Waits under one part in this many of the cost are left alone. Taking them out would change no
/// answer, and would make estimates of some of a call graph's totals.
pub(crate) const LEAST_WAITING_PART: Cost = 100;

/// What a thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// An event loop waits on behalf of tasks, whose frames are not on the stack.
    Loop,
    /// A worker, a server or a thread of the runtime has nothing to do.
    Pool,
    /// Other threads or processes are at work.
    Join,
    /// A queue or a condition. That is the caller's cost, but other workers may be the cause.
    Signal,
}

impl Reason {
    pub(crate) const COUNT: usize = 4;
}

/// Which part of a function's cost is the wait.
#[derive(Clone, Copy)]
enum Part {
    All,
    /// Its self cost, where it waits in native code that the profiler does not show.
    Itself,
    /// Its calls of the functions whose last names start like this.
    Calling(&'static str),
    /// Its cost as the outermost frame, which is how a thread with no code of the program looks.
    Alone,
}

/// A Python function is written `file:name`, and any other by the end of its qualified name.
type Row = (&'static str, Part, Reason);

const WAITS: &[Row] = &[
    // Python's event loops
    ("asyncio/base_events.py:_run_once", Calling("select"), Loop),
    // uvloop is compiled, so it has no frames.
    ("asyncio/runners.py:run", Itself, Loop),
    ("trio/_core/_io_epoll.py:get_events", All, Loop),
    ("trio/_core/_io_kqueue.py:get_events", All, Loop),
    ("trio/_core/_io_windows.py:get_events", All, Loop),
    ("gevent/hub.py:run", Itself, Loop),
    ("twisted/internet/epollreactor.py:doPoll", Calling("poll"), Loop),
    ("twisted/internet/epollreactor.py:doPoll", Itself, Loop),
    // Python's servers and pools
    ("socketserver.py:serve_forever", Calling("select"), Pool),
    ("gunicorn/arbiter.py:sleep", All, Pool),
    ("gunicorn/workers/sync.py:wait", All, Pool),
    ("concurrent/futures/thread.py:_worker", Itself, Pool),
    ("concurrent/futures/thread.py:_worker", Calling("get"), Pool),
    ("concurrent/futures/process.py:_process_worker", Calling("get"), Pool),
    ("concurrent/futures/process.py:wait_result_broken_or_wakeup", Calling("wait"), Pool),
    ("multiprocessing/pool.py:worker", Calling("get"), Pool),
    ("multiprocessing/pool.py:_wait_for_updates", All, Pool),
    ("multiprocessing/pool.py:_handle_tasks", Itself, Pool),
    ("multiprocessing/pool.py:_handle_results", Itself, Pool),
    ("multiprocessing/pool.py:_handle_results", Calling("recv"), Pool),
    ("multiprocessing/queues.py:_feed", Calling("wait"), Pool),
    ("multiprocessing/resource_tracker.py:main", Itself, Pool),
    ("multiprocessing/forkserver.py:main", Calling("select"), Pool),
    ("anyio/_backends/_asyncio.py:run", Calling("get"), Pool),
    ("threading.py:run", Calling("wait"), Pool),
    ("tqdm/_monitor.py:run", Calling("wait"), Pool),
    // Python's joins
    ("threading.py:join", All, Join),
    ("threading.py:start", Calling("wait"), Join),
    ("threading.py:_shutdown", Itself, Join),
    ("queue.py:join", All, Join),
    ("concurrent/futures/_base.py:result", All, Join),
    ("concurrent/futures/_base.py:wait", All, Join),
    ("concurrent/futures/_base.py:as_completed", All, Join),
    ("multiprocessing/process.py:join", All, Join),
    ("multiprocessing/pool.py:wait", All, Join),
    ("multiprocessing/pool.py:next", All, Join),
    ("joblib/parallel.py:_retrieve", All, Join),
    ("threading.py:wait", All, Signal),
    ("multiprocessing/queues.py:get", All, Signal),
    ("multiprocessing/connection.py:recv", All, Signal),
    // The JVM. A thread that blocks says for whom, so its event loops hide nothing.
    ("ThreadPoolExecutor.getTask", All, Pool),
    ("ForkJoinPool.awaitWork", All, Pool),
    ("TimerThread.mainLoop", Calling("wait"), Pool),
    ("ReferenceQueue.remove", All, Pool),
    ("Reference.waitForReferencePendingList", All, Pool),
    ("NioEventLoop.select", All, Pool),
    ("NioIoHandler.select", All, Pool),
    ("EpollEventLoop.run", Calling("epollWait"), Pool),
    ("EpollIoHandler.run", Calling("epollWait"), Pool),
    ("ServerImpl$Dispatcher.run", Calling("select"), Pool),
    ("NioEndpoint$Poller.run", Calling("select"), Pool),
    ("NioEndpoint.serverSocketAccept", All, Pool),
    ("ManagedSelector.nioSelect", All, Pool),
    ("QueuedThreadPool$Runner.idleJobPoll", All, Pool),
    ("CompileQueue::get", All, Pool),
    ("GangWorker::loop", Calling("wait"), Pool),
    ("WorkerThread::run", Calling("wait"), Pool),
    ("VMThread::wait_for_operation", All, Pool),
    ("WatcherThread::sleep", All, Pool),
    ("Monitor::wait_without_safepoint_check", All, Pool),
    ("os::signal_wait", All, Pool),
    ("__futex_abstimed_wait_common", Alone, Pool),
    ("Threads::destroy_vm", All, Join),
    ("java.lang.Thread.join", All, Join),
    ("java/lang/Thread.join", All, Join),
    ("FutureTask.awaitDone", All, Join),
    ("ForkJoinTask.awaitDone", Calling("park"), Join),
    ("ThreadPoolExecutor.awaitTermination", All, Join),
    // Go
    ("runtime.gcBgMarkWorker", Calling("gopark"), Pool),
    ("runtime.bgsweep", Calling("gopark"), Pool),
    ("runtime.bgscavenge", Calling("park"), Pool),
    ("runtime.forcegchelper", Calling("gopark"), Pool),
    ("runtime.runfinq", Calling("gopark"), Pool),
    ("runtime.runFinalizers", Calling("gopark"), Pool),
    ("os/signal.signal_recv", All, Pool),
    ("runtime/pprof.profileWriter", All, Pool),
    ("database/sql.(*DB).connectionOpener", Calling("selectgo"), Pool),
    ("net/http.(*Server).Serve", Calling("Accept"), Pool),
    ("net/http.(*connReader).backgroundRead", All, Pool),
    ("net/http.(*persistConn).readLoop", Calling("Peek"), Pool),
    ("net/http.(*persistConn).writeLoop", Calling("selectgo"), Pool),
    ("sync.(*WaitGroup).Wait", All, Join),
    ("testing.(*T).Run", Calling("chanrecv"), Join),
    ("testing.(*T).Parallel", Calling("chanrecv"), Join),
    ("testing.tRunner.func1", Calling("chanrecv"), Join),
    ("testing.(*B).run1", Calling("chanrecv"), Join),
    ("testing.(*B).doBench", Calling("chanrecv"), Join),
    // Firefox labels its own waits. samply sees native threads that are off the CPU.
    ("ThreadEventQueue::GetEvent::Wait", All, Pool),
    ("TaskController::GetRunnableForMTTask::Wait", All, Pool),
    ("nsThreadPool::Run::Wait", All, Pool),
    ("TimerThread::Wait", All, Pool),
    ("MessagePumpDefault::Run:Wait", All, Pool),
    ("MessagePumpLibevent::Run::Wait", All, Pool),
    ("CacheIOThread::ThreadFunc::Wait", All, Pool),
    ("StorageDBThread::ThreadFunc::Wait", All, Pool),
    ("PollWrapper", All, Pool),
    ("__CFRunLoopServiceMachPort", All, Pool),
    ("uv__io_poll", Calling("epoll_"), Pool),
    ("uv__io_poll", Calling("kevent"), Pool),
    ("rayon_core::sleep::Sleep::sleep", All, Pool),
    ("rayon_core::latch::LockLatch::wait_and_reset", All, Join),
    ("multi_thread::park::Parker::park", All, Pool),
    ("pthread_join", All, Join),
    ("_pthread_join", All, Join),
    ("__pthread_clockjoin_ex", All, Join),
];

/// What the presence of a Python function shows about the program's workers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    StartsThreads,
    /// An event loop hands work to threads.
    HandsToThreads,
    StartsProcesses,
    /// It runs in a further thread, so that thread was recorded.
    InThread,
    /// The same for a process.
    InProcess,
}

const SIGNS: &[(&str, Sign)] = &[
    ("threading.py:start", Sign::StartsThreads),
    ("asyncio/threads.py:to_thread", Sign::HandsToThreads),
    ("anyio/_backends/_asyncio.py:run_sync_in_worker_thread", Sign::HandsToThreads),
    ("multiprocessing/process.py:start", Sign::StartsProcesses),
    ("multiprocessing/process.py:join", Sign::StartsProcesses),
    ("multiprocessing/connection.py:recv", Sign::StartsProcesses),
    ("concurrent/futures/process.py:wait_result_broken_or_wakeup", Sign::StartsProcesses),
    ("threading.py:_bootstrap_inner", Sign::InThread),
    ("threading.py:run", Sign::InThread),
    ("multiprocessing/process.py:_bootstrap", Sign::InProcess),
];

/// The rows of a table by the last name of their function, since a profile may have a million
/// functions.
pub(crate) struct ByName<R: 'static>(HashMap<&'static str, Vec<(&'static str, &'static R)>>);

impl<R> ByName<R> {
    /// `written` gives the function of a row, as `file:name` or as the end of its name.
    pub(crate) fn new(rows: &'static [R], written: fn(&R) -> &'static str) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for row in rows {
            index.entry(last_name(written(row))).or_default().push((written(row), row));
        }
        Self(index)
    }

    /// The rows that are about a function.
    pub(crate) fn rows_of(&self, function: Identity<'_>) -> impl Iterator<Item = &'static R> {
        let rows = self.0.get(last_name(function.name)).into_iter().flatten();
        rows.filter(move |(written, _)| is_function(written, function)).map(|&(_, row)| row)
    }
}

static WAITS_BY_NAME: LazyLock<ByName<Row>> = LazyLock::new(|| ByName::new(WAITS, |row| row.0));
static SIGNS_BY_NAME: LazyLock<ByName<(&str, Sign)>> =
    LazyLock::new(|| ByName::new(SIGNS, |row| row.0));

/// `get` of `Queue.get`, `Queue::get(int)` and `<method 'get' of 'Queue' objects>`.
fn last_name(name: &str) -> &str {
    if let Some((method, _)) = name.strip_prefix("<method '").and_then(|it| it.split_once('\'')) {
        return method;
    }
    let name = without_parameters(name);
    let separator = name.bytes().rposition(|byte| byte == b'.' || byte == b':');
    separator.map_or(name, |at| &name[at + 1..])
}

fn without_parameters(name: &str) -> &str {
    let name = name.strip_suffix(" const").unwrap_or(name);
    name.strip_suffix(')').and_then(|it| it.rsplit_once('(')).map_or(name, |(before, _)| before)
}

/// Whether a function is the one that a table writes as `file:name` or by the end of its name.
pub(crate) fn is_function(written: &str, function: Identity<'_>) -> bool {
    let Some(at) = written.find(".py:") else {
        let before = without_parameters(function.name).strip_suffix(written);
        return before.is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == '_'));
    };
    let (file, name) = (&written[..at + ".py".len()], &written[at + ".py:".len()..]);
    // Profilers cut paths at different places, so they are compared as far as both go.
    let has_file = |path: &str| {
        !path.is_empty() && path_parts(path).rev().zip(file.rsplit('/')).all(|(a, b)| a == b)
    };
    function.name.ends_with(name)
        && last_name(function.name) == name
        && function.file.is_some_and(has_file)
}

/// Whether an event's costs go on growing while a thread waits.
pub(crate) fn is_wall_time(header: &Header, event: usize) -> bool {
    let is_wall_clock = |event: usize| {
        let event = &header.events[event];
        let name = event.name.to_ascii_lowercase();
        matches!(event.unit, Unit::Time { .. }) && !name.contains("cpu") && !name.contains("-clock")
    };
    match (&header.events[event].unit, &*header.events[event].name) {
        (Unit::Samples, "wall_samples" | "native_samples") => true,
        // Plain samples are of whatever the default event measures. Alone, they may be of wall time.
        (Unit::Samples, _) => header.events.len() == 1 || is_wall_clock(header.default_event),
        _ => is_wall_clock(event),
    }
}

/// A wait in a call graph.
pub(crate) struct Wait {
    /// The function whose cost it is, in part or in whole.
    pub(crate) function: usize,
    /// The wait is the function's own cost, without that of its callees.
    pub(crate) is_own_cost: bool,
    pub(crate) cost: Cost,
    pub(crate) reason: Reason,
}

/// The functions of one profile that wait.
pub(crate) struct Waits<'p> {
    profile: &'p Profile,
    /// By function, up to the last that has any.
    rows: Vec<Vec<&'static Row>>,
    signs: Vec<Sign>,
    has_python: bool,
}

impl<'p> Waits<'p> {
    /// Finds none where the recorder has marked idle time itself, or has measured no wall time.
    pub(crate) fn of(profile: &'p Profile) -> Self {
        let none = || Self { profile, rows: Vec::new(), signs: vec![], has_python: false };
        let header = &profile.header;
        let has_wall_time = (0..header.events.len()).any(|event| is_wall_time(header, event));
        if !has_wall_time || header.evidence.follows_tasks {
            return none();
        }
        // A call graph states its totals, so the many programs that hardly wait cost no more work.
        let least = profile.total(header.default_event).cost / LEAST_WAITING_PART;
        let matters = |function: FunctionId| match &profile.body {
            Body::Edges(edges) => edges.totals(header.default_event)[function.index()].cost > least,
            Body::Stacks(_) => true,
        };
        let mut waits = none();
        for id in profile.symbols.function_ids() {
            let function = profile.symbols.identity(id);
            if function.name == IDLE {
                return none();
            }
            for row in WAITS_BY_NAME.rows_of(function).filter(|_| matters(id)) {
                grown(&mut waits.rows, id.index()).push(row);
                waits.has_python |= row.0.contains(".py:");
            }
            if function.file.is_some_and(|file| file.ends_with(".py")) {
                waits.signs.extend(SIGNS_BY_NAME.rows_of(function).map(|row| row.1));
            }
        }
        waits
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn shows(&self, sign: Sign) -> bool {
        self.signs.contains(&sign)
    }

    /// Whether those that a join waits for are in the profile. Only Python's profilers leave them out.
    pub(crate) fn has_workers(&self) -> bool {
        if let Some(in_whole_input) = self.profile.header.evidence.has_workers {
            in_whole_input
        } else if self.shows(Sign::StartsProcesses) {
            self.shows(Sign::InProcess)
        } else {
            self.shows(Sign::InThread) || !self.has_python
        }
    }

    /// Whether no function of the program asked for such a wait.
    pub(crate) fn is_idle(&self, reason: Reason) -> bool {
        match reason {
            Loop | Pool => true,
            Join => self.has_workers(),
            Signal => false,
        }
    }

    fn rows_of(&self, function: usize) -> &[&'static Row] {
        self.rows.get(function).map_or(&[], Vec::as_slice)
    }

    /// By node, what the stack that ends there waits for. The outermost row decides.
    pub(crate) fn in_stacks(&self, stacks: &Stacks) -> Vec<Option<Reason>> {
        let symbols = &self.profile.symbols;
        let function_of = |node: usize| symbols.function_at(stacks.nodes()[node].location);
        // By node, the reason that also holds for all that it calls.
        let mut inherited: Vec<Option<Reason>> = Vec::with_capacity(stacks.nodes().len());
        let mut reasons = Vec::with_capacity(stacks.nodes().len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let function = function_of(index);
            let (mut of_all, mut of_itself) = (None, None);
            if let Some(parent) = node.parent {
                of_all = inherited[parent.index()];
                for &&(_, part, reason) in self.rows_of(function_of(parent.index()).index()) {
                    if is_call_of(part, symbols.identity(function)) {
                        of_all = of_all.or(Some(reason));
                    }
                }
            }
            for &&(_, part, reason) in self.rows_of(function.index()) {
                match part {
                    All => of_all = of_all.or(Some(reason)),
                    Alone if node.parent.is_none() => of_all = Some(reason),
                    Itself => of_itself = Some(reason),
                    Alone | Calling(_) => {}
                }
            }
            inherited.push(of_all);
            reasons.push(of_all.or(of_itself));
        }
        reasons
    }

    /// The waits of a graph that was not pruned. One may lie within another.
    pub(crate) fn in_graph(&self, graph: &CallGraph<'_>) -> Vec<Wait> {
        let mut waits = Vec::new();
        for (function, node) in graph.nodes().enumerate() {
            for &&(_, part, reason) in self.rows_of(function) {
                let whole = Wait { function, is_own_cost: false, cost: node.total.cost, reason };
                match part {
                    All => waits.push(whole),
                    Itself => {
                        // yappi leaves the time of native code out of the self cost.
                        let callees = graph.callees(function).map(|(_, call)| call.total.cost);
                        let rest = callees.fold(node.total.cost, Cost::saturating_sub);
                        let cost = rest.max(node.self_cost);
                        waits.push(Wait { is_own_cost: true, cost, ..whole });
                    }
                    Calling(_) => {
                        for (callee, call) in graph.callees(function) {
                            if is_call_of(part, graph.identity(callee)) {
                                let cost = call.total.cost;
                                waits.push(Wait { function: callee, cost, ..whole });
                            }
                        }
                    }
                    Alone => {}
                }
            }
        }
        waits
    }
}

fn is_call_of(part: Part, callee: Identity<'_>) -> bool {
    matches!(part, Calling(start) if last_name(callee.name).starts_with(start))
}
