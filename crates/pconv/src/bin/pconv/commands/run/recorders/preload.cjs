// `pconv run` has Node load this file first, in every process and worker.
//
// Node's own --cpu-prof writes nothing when a signal ends the process, and a signal handler would
// keep Ctrl-C from stopping a busy program. So each thread saves its profile in pieces as it runs.
// A helper thread asks for them through the inspector, which interrupts even a loop that never
// yields. The sessions are within the process, and open no port.
"use strict";

const fs = require("node:fs");
const inspector = require("node:inspector");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");

/** @typedef {import("node:inspector").Profiler.Profile} Profile */

const FOLDER = path.join(__dirname, "profiles");
const MAPS = path.join(__dirname, "maps");
const RUNNING = path.join(__dirname, "running");
const WANTS_MEMORY = process.env.PCONV_NODE_MEMORY === "1";
const SAVE = Symbol.for("pconv.save");
const CALL_TO_SAVE = { expression: `process[Symbol.for("${SAVE.description}")]?.()` };
/** The scripts of package managers and of tsx, which only start the program and wait for it. */
const LAUNCHERS = [
  /\/(\.?bin|dist|releases)\/(npm|npx|pnpm|yarn)(-cli|-[\d.]+)?(\.c?js)?$/,
  /\/(\.?bin\/tsx|tsx\/dist\/cli\.mjs)$/,
];
/** The commands with which a package manager does the work itself. */
const OWN_WORK = /^(add|audit|ci|dedupe|i|install|list|ls|outdated|pack|remove|uninstall|update)$/;
/** The longest that the main thread waits for its workers to save, in milliseconds. */
const PATIENCE = 500;

const session = new inspector.Session();
// Process ids are used again in a long build.
const name = `${process.pid}-${threads.threadId}-${Date.now()}`;
/** @type {Set<string>} */
const scriptsSeen = new Set();
/** @type {Map<string, string>} */
const urlsOfScripts = new Map();
let pieces = 0;
let isSaving = false;
let hasWorkers = false;

/**
 * Calls a method of this thread's inspector, which answers at once.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

/**
 * Writes a file whole or not at all, since the thread may be stopped at any moment.
 * @param {string} file
 * @param {string} text
 */
function write(file, text) {
  fs.writeFileSync(`${file}.part`, text);
  fs.renameSync(`${file}.part`, file);
}

/**
 * Saves the source maps that exist only in memory, as those of tsx and ts-node do.
 * @param {string[]} urls The scripts that ran.
 */
function saveSourceMaps(urls) {
  const isOwn = (/** @type {string} */ url) => url && !url.startsWith("node:") && !url.includes("node_modules");
  const fresh = new Set(urls.filter((url) => isOwn(url) && !scriptsSeen.has(url)));
  if (fresh.size === 0 || !fs.existsSync(MAPS)) return;
  fresh.forEach((url) => scriptsSeen.add(url));

  /** @type {Map<string, string>} */
  const maps = new Map();
  session.on("Debugger.scriptParsed", ({ params: { url, sourceMapURL } }) => {
    const inline = fresh.has(url) && sourceMapURL?.match(/^data:[^,]*;base64,(.*)/);
    if (inline) maps.set(url, Buffer.from(inline[1], "base64").toString());
  });
  // The debugger lists every script when it is turned on.
  ask("Debugger.enable");
  ask("Debugger.disable");
  session.removeAllListeners("Debugger.scriptParsed");

  for (const [url, map] of maps) {
    const script = url.startsWith("file:") ? fileURLToPath(url) : url;
    if (!path.isAbsolute(script)) continue;
    const file = path.join(MAPS, `${path.normalize(script).replace(/^(\w):/, "$1")}.map`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${name}`, map);
    fs.renameSync(`${file}.${name}`, file);
  }
}

function saveTime() {
  /** @type {Profile | undefined} */
  let profile;
  session.once("Profiler.consoleProfileFinished", ({ params }) => (profile = params.profile));
  // With the next piece begun first, V8 keeps its table of code, which is slow to build.
  inspector.console.profile(`pconv ${pieces + 1}`);
  inspector.console.profileEnd(`pconv ${pieces}`);
  pieces += 1;
  if (!profile?.samples?.length) return;
  saveSourceMaps(profile.nodes.map((node) => node.callFrame.url));
  write(path.join(FOLDER, `${name}-${pieces}.cpuprofile`), JSON.stringify(profile));
}

/** V8 names a script's file only while the script is alive, and may collect one that has run to its end. */
function noteUrlsOfScripts() {
  const listener = new inspector.Session();
  listener.connect();
  listener.on("Debugger.scriptParsed", ({ params }) => urlsOfScripts.set(params.scriptId, params.url));
  listener.post("Debugger.enable");
  listener.post("Debugger.setSkipAllPauses", { skip: true });
}

function saveMemory() {
  const { head } = ask("HeapProfiler.getSamplingProfile").profile;
  const nodes = [head];
  for (const { callFrame, children } of nodes) {
    callFrame.url ||= urlsOfScripts.get(callFrame.scriptId) ?? "";
    nodes.push(...children);
  }
  saveSourceMaps(nodes.map((node) => node.callFrame.url));
  write(path.join(FOLDER, `${name}.heapprofile`), JSON.stringify({ head, samples: [] }));
}

function save() {
  // A request may interrupt the saving that another one began.
  if (isSaving) return;
  isSaving = true;
  try {
    if (WANTS_MEMORY) saveMemory();
    else saveTime();
  } catch {
    // The program must go on, also if the disk is full, or pconv has ended and removed the folder.
  }
  isSaving = false;
}

/**
 * Interrupts workers, and has each of them save. A worker that is stopped runs no exit handler.
 * @param {number} patience How long to wait for them, in milliseconds.
 * @param {number} [threadId] The only worker to ask.
 */
function saveWorkers(patience, threadId) {
  // Sessions with workers end with this one, so that they never hold a worker back.
  const link = new inspector.Session();
  link.connect();
  /** @type {Set<string>} */
  const awaited = new Set();
  link.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (threadId === undefined || workerInfo.workerId === String(threadId)) awaited.add(sessionId);
  });
  link.on("NodeWorker.receivedMessageFromWorker", ({ params }) => awaited.delete(params.sessionId));
  link.on("NodeWorker.detachedFromWorker", ({ params }) => awaited.delete(params.sessionId));
  link.post("NodeWorker.enable", { waitForDebuggerOnStart: false });

  const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: CALL_TO_SAVE });
  for (const sessionId of [...awaited]) link.post("NodeWorker.sendMessageToWorker", { sessionId, message });
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  for (let waited = 0; awaited.size > 0 && waited < patience; waited += 1) Atomics.wait(neverSet, 0, 0, 1);
  link.disconnect();
}

/**
 * Saves what this thread and its workers have recorded. pconv knows the name of this function, and
 * leaves its cost out.
 * @param {number} [patience]
 * @param {number} [threadId]
 */
function pconvSave(patience = 0, threadId = undefined) {
  if (threadId === undefined) save();
  if (threads.isMainThread && hasWorkers) saveWorkers(patience, threadId);
}

/**
 * The whole program of the helper thread. It asks ten times a second at first, and less often as
 * the run grows, so that a signal loses at most a twentieth of a long run.
 */
function askForPieces() {
  const { Session } = require("node:inspector");
  const { workerData: call } = require("node:worker_threads");
  const interrupt = () => {
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.evaluate", call);
    // Node would wait for a session that is still open when the program ends.
    session.disconnect();
    setTimeout(interrupt, Math.max(100, (1000 * process.uptime()) / 20));
  };
  setTimeout(interrupt, 100);
}

function startHelper() {
  // Without the program's flags and variables, it loads neither this file nor the program's loaders.
  const options = { eval: true, execArgv: [], env: {}, workerData: CALL_TO_SAVE };
  const helper = new threads.Worker(`(${askForPieces})()`, options);
  helper.on("error", () => {});
  helper.unref();
  process.on("worker", (worker) => (hasWorkers ||= worker !== helper));

  const terminate = threads.Worker.prototype.terminate;
  threads.Worker.prototype.terminate = function () {
    pconvSave(PATIENCE, this.threadId);
    return terminate.call(this);
  };
}

/**
 * tsx has esbuild put a whole file on one line, and V8 notes only the line of a sample. This keeps
 * the lines apart, for tsx alone: a program's own use of esbuild is left as it is.
 */
function keepLinesUnderTsx() {
  /** @param {(source: string, options: object) => unknown} transform */
  const keepingLines = (transform) => (/** @type {string} */ source, /** @type {object} */ options) => {
    const isForTsx = /[\\/]tsx[\\/]dist[\\/]/.test(String(new Error().stack).split("\n")[2] ?? "");
    return transform(source, isForTsx ? { ...options, minifyWhitespace: false } : options);
  };
  const loader = /** @type {any} */ (Module.prototype);
  const compile = loader._compile;
  /** @type {(this: NodeJS.Module, source: string, file: string, format: unknown) => unknown} */
  const compileAndChange = function (source, file, format) {
    const result = compile.call(this, source, file, format);
    if (/[\\/]esbuild[\\/]lib[\\/]main\.js$/.test(file)) {
      const esbuild = this.exports;
      const changed = { transform: keepingLines(esbuild.transform), transformSync: keepingLines(esbuild.transformSync) };
      this.exports = Object.defineProperty({ ...esbuild, ...changed }, "__esModule", { value: true });
    }
    return result;
  };
  loader._compile = compileAndChange;
  // What tsx has in its cache is on one line.
  process.env.TSX_DISABLE_CACHE = "1";
}

/**
 * Keeps a file named after this process for as long as it runs. A daemon passes NODE_OPTIONS on to
 * each Node that it starts, so pconv must not remove this script while one is left.
 */
function markAsRunning() {
  const mark = (/** @type {number | undefined} */ pid) => fs.writeFileSync(path.join(RUNNING, String(pid)), "");
  mark(process.pid);
  /** @type {Set<import("node:child_process").ChildProcess>} */
  const children = new Set();
  process.on("exit", () => {
    try {
      // A daemon that was only just started has not marked itself yet.
      for (const child of children) if (/\bnode(\.exe)?$/.test(child.spawnfile)) mark(child.pid);
      fs.rmSync(path.join(RUNNING, String(process.pid)));
    } catch {
      // pconv has ended, and removed the folder.
    }
  });
  require("node:diagnostics_channel").subscribe("child_process", (/** @type {any} */ { process: child }) => {
    children.add(child);
    child.once("exit", () => children.delete(child));
  });
}

/** Starts recording. pconv knows the name of this function too, and leaves its cost out. */
function pconvStart() {
  session.connect();
  if (/\btsx\b/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)) keepLinesUnderTsx();
  if (threads.isMainThread) startHelper();
  Object.defineProperty(process, SAVE, { value: pconvSave, configurable: true });
  process.on("exit", () => pconvSave(PATIENCE));
  if (WANTS_MEMORY) {
    noteUrlsOfScripts();
    const freedToo = { includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true };
    ask("HeapProfiler.startSampling", { samplingInterval: 128 * 1024, ...freedToo });
  } else {
    ask("Profiler.enable");
    inspector.console.profile(`pconv ${pieces}`);
  }
  if (threads.isMainThread) markAsRunning();
}

const script = (process.argv[1] ?? "").replaceAll("\\", "/");
if (!LAUNCHERS.some((launcher) => launcher.test(script)) || OWN_WORK.test(process.argv[2] ?? "")) {
  try {
    pconvStart();
  } catch {
    // Node's permission model forbids the inspector. pconv then says that nothing was recorded.
  }
}
